// aex never replays a delta, so until a message is stored, this tab has the only copy of what the user has read of it.
import { LOCAL_PREFIX, type RecordObject } from '../../core/log/record.ts'
import { isForgotten } from '../../core/session/lifetime.ts'
import type { SessionLink } from '../../core/session/transport.ts'
import { asCount, asFields, isObject } from '../../util/fields.ts'
import { isDelta } from './client/order.ts'
import { GAP } from './dialect/previews.ts'
import { readEnding } from './ending.ts'
import { openStoredPreview } from './storedPreview.ts'

/** Keeps the message that is streaming through a switch of chat and a reload, and marks where it lacks deltas. */
export interface PreviewKeeper {
  /** Appends envelopes to the log, with a mark ahead of a delta that may follow lost ones. */
  append(envelopes: readonly unknown[]): void
  /** Puts back what the last page had of the message, unless that has been stored since. Call it after the history. */
  restore(): void
  /** A socket has opened, and has missed whatever deltas came before. */
  readonly onSocketOpen: () => void
  /** A message is about to leave, so the turn that it starts is no replay. */
  onSend(): void
}

/** Nothing marks the end of a socket's replay. An event that comes later than this after it opened is taken to be live. */
const REPLAY_MS = 1000
const SAVE_INTERVAL_MS = 1000

export function createPreviewKeeper(link: SessionLink): PreviewKeeper {
  const { database, signal } = link
  const stored = database && openStoredPreview(database, link.sessionId, link.isDormant)
  let lastDelta: RecordObject = {}
  /** The number of the last envelope. A delta with the next number has missed nothing. */
  let position = -1
  /** The sequence of the last stored message or ending, which outdates every preview before it. */
  let storedUpTo = -1
  /** The socket is new, and may have opened in the middle of a message. */
  let isInDoubt = false
  let replayEnds = 0
  let isStored = false
  let timer: ReturnType<typeof setTimeout> | undefined
  let release: (() => void) | undefined

  /** A local record that adds to the message of the last delta. */
  function previewRecord(text: string, gaps?: readonly number[]): RecordObject {
    const data = { ...asFields(lastDelta.data), text }
    return { type: `${LOCAL_PREFIX}preview`, v: 1, runId: lastDelta.runId, data, gaps }
  }

  function streamingItem() {
    const item = link.timeline().items.at(-1)
    return item?.kind === 'text' && item.streaming ? item : undefined
  }

  function withMark(envelope: unknown): unknown {
    if (!isObject(envelope)) return envelope
    const previous = position
    position = asCount(envelope.liveSequence ?? envelope.sequence) ?? -1
    if (!isDelta(envelope)) {
      if (envelope.type === 'TEXT_MESSAGE_CONTENT' || readEnding(envelope)) storedUpTo = position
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

  function save(): void {
    clearTimeout(timer)
    timer = undefined
    const item = isForgotten(signal) ? undefined : streamingItem()
    if (!item && !isStored) return
    isStored = item !== undefined
    stored?.write(item && { record: previewRecord(item.text, item.gaps), position, storedUpTo })
  }

  link.beforeShow(() => {
    if (link.timeline().turns.at(-1)?.outcome === 'running') {
      release ??= link.hold()
    } else {
      release?.()
      release = undefined
    }
    if (stored) timer ??= setTimeout(save, SAVE_INTERVAL_MS)
  })
  signal.addEventListener('abort', () => {
    release?.()
    save()
  })
  if (stored) addEventListener('pagehide', save, { signal })

  return {
    append: (envelopes) => link.append(envelopes.flatMap(withMark)),
    restore() {
      const item = stored?.read()
      isStored = item !== undefined
      const saved = asFields(item)
      if (saved.storedUpTo !== storedUpTo || streamingItem()) return
      lastDelta = asFields(saved.record)
      position = Number(saved.position)
      link.append([lastDelta])
    },
    onSocketOpen() {
      isInDoubt = true
      replayEnds = Date.now() + REPLAY_MS
    },
    onSend() {
      replayEnds = 0
    },
  }
}
