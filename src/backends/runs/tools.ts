// Tools whose results come from the browser.
import type { RecordObject } from '../../core/log/record.ts'
import type { SessionLink } from '../../core/session/transport.ts'
import { localRecord } from '../../core/timeline/local.ts'
import { lastTurnCalls, type ToolItem } from '../../core/timeline/timeline.ts'
import { messageOf, toText } from '../../util/fields.ts'
import type { BrowserTool } from './options.ts'

export interface BrowserTools {
  /** This tab has begun a run, so the turn's calls from here on are its own to execute. */
  readonly claimNewCalls: () => void
  /** Whether the last turn has calls for the browser. */
  readonly areDue: () => boolean
  /** Executes those that have an `execute`, each once. It rejects if `signal` aborts. */
  readonly execute: (signal: AbortSignal) => Promise<void>
  /** Suspends the turn if it has calls that the app has to answer. Says whether it did. */
  readonly pauseForApp: () => boolean
}

/** `appendSafely` appends records once they would outlast the page. */
export function createBrowserTools(
  link: SessionLink,
  appendSafely: (records: readonly unknown[]) => Promise<void>,
  tools: Readonly<Record<string, BrowserTool>> = {},
): BrowserTools {
  const { sessionId } = link
  /** For each turn in which this tab has begun a run: the calls that were open already then, and so are not its own. */
  const inheritedCalls = new Map<string | undefined, Set<string>>()

  /** A call that is not this tab's own may have been executed already, by the page that it came to. */
  function isOwn({ turnId, toolCallId }: ToolItem): boolean {
    const inherited = inheritedCalls.get(turnId)
    const hasRunHere = inherited !== undefined
    return hasRunHere && !inherited.has(toolCallId)
  }

  function openCalls(): ToolItem[] {
    return lastTurnCalls(link.timeline()).filter(
      ({ name, output, inputStreaming, status }) =>
        Object.hasOwn(tools, name) && output === undefined && !inputStreaming && status !== 'denied',
    )
  }

  const callsForApp = () => openCalls().filter(({ name }) => !tools[name]?.execute)

  /** The server expects a result for an approved call, even if that can only say that it did not run. */
  const callsToExecute = () =>
    openCalls().filter((call) => tools[call.name]?.execute && (isOwn(call) || call.approval))

  async function resultOf(call: ToolItem, signal: AbortSignal): Promise<RecordObject> {
    const { name, input, toolCallId } = call
    if (!isOwn(call))
      return errorRecord(toolCallId, 'The tool did not run: the page that it was called in is gone.')
    try {
      const output: unknown = await tools[name]?.execute?.(input as never, { sessionId, toolCallId, signal })
      return resultRecord(toolCallId, output)
    } catch (error) {
      return errorRecord(toolCallId, messageOf(error) ?? 'The tool failed.')
    }
  }

  return {
    claimNewCalls() {
      const turnId = link.timeline().turns.at(-1)?.id
      inheritedCalls.set(turnId, new Set(openCalls().map(({ toolCallId }) => toolCallId)))
    },
    areDue: () => callsToExecute().length + callsForApp().length > 0,
    execute: (signal) =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted()
        // A tool need not heed its signal, so this does not wait for one that was stopped.
        signal.addEventListener('abort', () => reject(signal.reason))
        const logged = callsToExecute().map(async (call) => {
          const result = await resultOf(call, signal)
          if (!signal.aborted) await appendSafely([result])
        })
        void Promise.all(logged).then(() => resolve())
      }),
    pauseForApp() {
      const records = callsForApp().map(({ toolCallId }) => localRecord('hold', { toolCallId }))
      link.append(records)
      return records.length > 0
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
