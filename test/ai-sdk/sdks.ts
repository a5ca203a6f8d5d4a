// The three major versions of the SDK, side by side. The tests use what they have in common, under the types of 7.
import { readFileSync } from 'node:fs'
import * as ai7 from 'ai'
import { MockLanguageModelV4 } from 'ai/test'
import * as ai5 from 'ai5'
import { MockLanguageModelV2 } from 'ai5/test'
import * as ai6 from 'ai6'
import { MockLanguageModelV3 } from 'ai6/test'

export interface Sdk {
  readonly version: 5 | 6 | 7
  readonly ai: typeof ai7
  readonly MockModel: typeof MockLanguageModelV4
  /** The file in `node_modules` that has its `uiMessageChunkSchema`. */
  readonly schemaFile: string
}

const CHUNKS = 'src/ui-message-stream/ui-message-chunks.ts'

export const SDKS = [
  { version: 5, ai: ai5, MockModel: MockLanguageModelV2, schemaFile: 'ai5/dist/index.mjs' },
  { version: 6, ai: ai6, MockModel: MockLanguageModelV3, schemaFile: `ai6/${CHUNKS}` },
  { version: 7, ai: ai7, MockModel: MockLanguageModelV4, schemaFile: `ai/${CHUNKS}` },
] as unknown as Sdk[]

export function typeOf({ type }: { type: string }): string {
  return type.startsWith('data-') ? 'data-*' : type
}

/** Every type of chunk that the installed version has, sorted. Its schema does not list them, so this reads its source. */
export function chunkTypesOf({ schemaFile }: Sdk): string[] {
  const source = readFileSync(new URL(`../../node_modules/${schemaFile}`, import.meta.url), 'utf8')
  const schema = source.slice(
    source.indexOf('uiMessageChunkSchema = '),
    source.indexOf('function isDataUIMessageChunk'),
  )
  const types = new Set(
    [...schema.matchAll(/type: \w+\.literal\(['"]([\w-]+)/g)].map(([, type = '']) => type),
  )
  // This one is the type of a part inside a steering message.
  types.delete('text')
  return [...types, 'data-*'].sort()
}

/** What `useChat` is made of. */
export function createChat({ ai }: Pick<Sdk, 'ai'>, init: Omit<ai7.ChatInit<ai7.UIMessage>, 'messages'>) {
  class Chat extends ai.AbstractChat<ai7.UIMessage> {}
  const state: ai7.ChatState<ai7.UIMessage> = {
    status: 'ready',
    error: undefined,
    messages: [],
    pushMessage: (message) => void state.messages.push(message),
    popMessage: () => void state.messages.pop(),
    replaceMessage: (index, message) => void (state.messages[index] = message),
    snapshot: (value) => structuredClone(value),
  }
  return new Chat({ ...init, state })
}
