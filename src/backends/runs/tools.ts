import type { RecordObject } from '../../core/log/record.ts'
import type { SessionLink } from '../../core/session/transport.ts'
import { localRecord } from '../../core/timeline/local.ts'
import { lastTurnCalls, type ToolItem } from '../../core/timeline/timeline.ts'
import { messageOf, toText } from '../../util/fields.ts'
import type { BrowserTool } from './options.ts'

export interface BrowserTools {
  /** This tab has begun a run, so the calls from here on are its own to execute. */
  readonly claimNext: () => void
  /** Whether the last turn has calls for the browser. */
  readonly areDue: () => boolean
  /** Executes those that it can, each once. It rejects if `signal` aborts. */
  readonly run: (signal: AbortSignal) => Promise<void>
  /** Suspends the turn if it has calls that the app has to answer. Says whether it did. */
  readonly holdForApp: () => boolean
}

export function createBrowserTools(
  link: SessionLink,
  tools: Readonly<Record<string, BrowserTool>> = {},
): BrowserTools {
  const { sessionId } = link
  /** The calls that were open when this tab last began a run. Absent until it has. */
  let earlier: Set<string> | undefined
  const isOwn = ({ toolCallId }: ToolItem) => earlier?.has(toolCallId) === false
  const open = () =>
    lastTurnCalls(link.timeline()).filter(
      ({ name, output, inputStreaming, approval }) =>
        Object.hasOwn(tools, name) && output === undefined && !inputStreaming && approval?.approved !== false,
    )
  const asked = () => open().filter(({ name }) => !tools[name]?.execute)
  // The server expects a result for an approved call, even if that can only be a refusal.
  const due = () => open().filter((call) => tools[call.name]?.execute && (isOwn(call) || call.approval))

  async function resultOf(call: ToolItem, signal: AbortSignal): Promise<RecordObject> {
    const { name, input, toolCallId } = call
    if (!isOwn(call))
      return errorRecord(toolCallId, 'The tool did not run: the page that it was called in is gone.')
    try {
      return resultRecord(
        toolCallId,
        await tools[name]?.execute?.(input as never, { sessionId, toolCallId, signal }),
      )
    } catch (error) {
      return errorRecord(toolCallId, messageOf(error) ?? 'The tool failed.')
    }
  }

  return {
    claimNext: () => void (earlier = new Set(open().map(({ toolCallId }) => toolCallId))),
    areDue: () => due().length + asked().length > 0,
    run: (signal) =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted()
        // A tool need not heed its signal.
        signal.addEventListener('abort', () => reject(signal.reason))
        const logged = due().map(async (call) => {
          const result = await resultOf(call, signal)
          if (!signal.aborted) link.append([result])
        })
        void Promise.all(logged).then(() => resolve())
      }),
    holdForApp() {
      const holds = asked().map(({ toolCallId }) => localRecord('hold', { toolCallId }))
      link.append(holds)
      return holds.length > 0
    },
  }
}

export function resultRecord(toolCallId: string, value: unknown = null): RecordObject {
  const json = typeof value !== 'string'
  return localRecord('result', { toolCallId, output: toText(value), json, at: Date.now() })
}

function errorRecord(toolCallId: string, output: string): RecordObject {
  return localRecord('result', { toolCallId, output, isError: true, at: Date.now() })
}
