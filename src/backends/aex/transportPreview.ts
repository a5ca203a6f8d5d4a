// aex never replays a delta, so until a message is stored, this tab has the only copy of what the user has read of it.
import { LOCAL_PREFIX, type RecordObject } from '../../core/log/record.ts'
import type { SessionLink } from '../../core/session/transport.ts'
import { asCount, asFields, isObject } from '../../util/fields.ts'
import { isDelta } from './client/order.ts'
import { GAP } from './dialect/previews.ts'

/** Keeps the message that is streaming through a switch of chat, and marks where it lacks deltas. */
export interface PreviewKeeper {
  /** Appends envelopes to the log, with a mark ahead of a delta that may follow lost ones. */
  append(envelopes: readonly unknown[]): void
  /** A socket has opened, and has missed whatever deltas came before. */
  readonly onSocketOpen: () => void
  /** A message is about to leave, so the turn that it starts is no replay. */
  onSend(): void
}

/** Nothing marks the end of a socket's replay. An event that comes later than this after it opened is taken to be live. */
const REPLAY_MS = 1000

export function createPreviewKeeper(link: SessionLink): PreviewKeeper {
  let lastDelta: RecordObject = {}
  /** The number of the last envelope. A delta with the next number has missed nothing. */
  let position = -1
  /** The socket is new, and may have opened in the middle of a message. */
  let isInDoubt = false
  let replayEnds = 0
  let release: (() => void) | undefined

  /** A local record that adds to the message of the last delta. */
  function previewRecord(text: string, gaps?: readonly number[]): RecordObject {
    const data = { ...asFields(lastDelta.data), text }
    return { type: `${LOCAL_PREFIX}preview`, v: 1, runId: lastDelta.runId, data, gaps }
  }

  function withMark(envelope: unknown): unknown {
    if (!isObject(envelope)) return envelope
    const previous = position
    position = asCount(envelope.liveSequence ?? envelope.sequence) ?? -1
    if (!isDelta(envelope)) {
      // A log line or a notice can come in the middle of a message. Any other event comes between messages.
      const isBetweenMessages = envelope.type !== 'LOG' && envelope.type !== 'CUSTOM'
      if (isBetweenMessages && Date.now() > replayEnds) isInDoubt = false
      return envelope
    }
    const mayFollowGap = isInDoubt && position !== 0 && position !== previous + 1
    lastDelta = envelope
    isInDoubt = false
    return mayFollowGap ? [previewRecord(GAP, [0]), envelope] : envelope
  }

  link.beforeShow(() => {
    if (link.timeline().turns.at(-1)?.outcome === 'running') {
      release ??= link.hold()
    } else {
      release?.()
      release = undefined
    }
  })
  link.signal.addEventListener('abort', () => release?.())

  return {
    append: (envelopes) => link.append(envelopes.flatMap(withMark)),
    onSocketOpen() {
      isInDoubt = true
      replayEnds = Date.now() + REPLAY_MS
    },
    onSend() {
      replayEnds = 0
    },
  }
}
