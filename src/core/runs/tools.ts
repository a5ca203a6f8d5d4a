import type { RecordObject } from '../dialect.ts'
import { messageOf } from '../errors.ts'
import { localRecord } from '../local.ts'
import { lastTurnCalls, type ToolItem } from '../timeline.ts'
import type { SessionLink } from '../transport.ts'
import type { BrowserTool } from './options.ts'

export interface BrowserTools {
  /** The calls so far are not this tab's to run: they came from a replay, or have been dealt with. */
  disown(): void
  /** Whether the last turn has calls for the browser. */
  areDue(): boolean
  /** Runs those that it can, each once. It rejects if `signal` aborts. */
  run(signal: AbortSignal): Promise<void>
  /** The calls that the app has to answer. */
  asked(): ToolItem[]
}

export function createBrowserTools(
  link: SessionLink,
  tools: Readonly<Record<string, BrowserTool>> = {},
): BrowserTools {
  const { sessionId } = link
  /** By `toolCallId`, for the calls that were open when this tab last began a run. Absent until it has. */
  let disowned: Set<string> | undefined
  const open = () =>
    lastTurnCalls(link.timeline()).filter(
      ({ name, output, inputStreaming, approval }) =>
        Object.hasOwn(tools, name) && output === undefined && !inputStreaming && approval?.approved !== false,
    )
  const asked = () => open().filter(({ name }) => !tools[name]?.execute)
  const runnable = () =>
    open().filter(({ name, toolCallId }) => tools[name]?.execute && disowned?.has(toolCallId) === false)

  async function execute({ name, input, toolCallId }: ToolItem, signal: AbortSignal): Promise<void> {
    let record: RecordObject
    disowned?.add(toolCallId)
    try {
      record = resultRecord(
        toolCallId,
        await tools[name]?.execute?.(input as never, { sessionId, toolCallId, signal }),
      )
    } catch (error) {
      const output = messageOf(error) ?? 'The tool failed.'
      record = localRecord('result', { toolCallId, output, isError: true, at: Date.now() })
    }
    if (!signal.aborted) link.append([record])
  }

  return {
    asked,
    disown: () => void (disowned = new Set(open().map(({ toolCallId }) => toolCallId))),
    areDue: () => runnable().length + asked().length > 0,
    run: (signal) =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted()
        // A tool need not heed its signal.
        signal.addEventListener('abort', () => reject(signal.reason))
        void Promise.all(runnable().map((call) => execute(call, signal))).then(() => resolve())
      }),
  }
}

export function resultRecord(toolCallId: string, value: unknown = null): RecordObject {
  const json = typeof value !== 'string'
  return localRecord('result', {
    toolCallId,
    output: json ? JSON.stringify(value) : value,
    json,
    at: Date.now(),
  })
}
