// The user's messages: prompts that start a turn, and steers that enter one.
import type { RecordObject } from '../../../core/log/record.ts'
import type { Connection } from '../../../core/session/transport.ts'
import type { OutgoingMessage } from '../../../core/timeline/timeline.ts'
import { isUnclear, toTurnlineError, TurnlineError } from '../../../net/errors.ts'
import { withDeadline } from '../../../net/retry.ts'
import { createAttempts } from './attempts.ts'
import type { Parts } from './parts.ts'

/** How long a send whose response was lost looks for its turn, before it is shown as failed. */
const CONFIRM_MS = 1000

export function createMessages(parts: Parts): Pick<Connection, 'send' | 'steer'> {
  const { link, endpoint, sequencer, feed, notes, ownRuns } = parts
  const attempts = createAttempts(parts)

  async function send({ id, text }: OutgoingMessage, stop?: AbortSignal): Promise<void> {
    const onStart = ({ runId }: RecordObject) => notes.add('prompt', runId, { text, pendingId: id })
    attempts.note(id)
    try {
      await ownRuns.start({ input: text }, { onStart, stop })
    } catch (error) {
      if (!isUnclear(toTurnlineError(error))) throw asBusy(error)
      await withDeadline(CONFIRM_MS, link.signal, () => feed.catchUp()).catch(() => {})
      if (!attempts.confirm({ id, text })) throw error
    }
  }

  async function steer({ text }: OutgoingMessage): Promise<void> {
    notes.add('steered', sequencer.runs().at(-1)?.id, { text })
    try {
      await endpoint.act({ action: 'steer', text }, link.signal)
    } catch (error) {
      throw asBusy(error)
    }
  }

  return { send, steer }
}

/** nah answers a steer with 409 if no run is active. It refuses no prompt, but an app's own guard may. */
function asBusy(error: unknown): unknown {
  const { status, message } = toTurnlineError(error)
  return status === 409 ? new TurnlineError('session_busy', message, { status }) : error
}
