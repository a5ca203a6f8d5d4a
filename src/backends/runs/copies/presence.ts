// Whether a turn that looks as if it ran is being run on another device. No lock reaches that far, so the page that
// runs a turn ends each save with a sign of life, and saves every few seconds even when nothing has happened.
import type { RecordObject } from '../../../core/log/record.ts'
import { localKindOf, localRecord } from '../../../core/timeline/local.ts'
import { asCount, asFields, asText } from '../../../util/fields.ts'
import { randomId } from '../../../util/id.ts'

export interface Presence {
  /** This page's id. */
  readonly page: string
  readonly signOfLife: (turnId: string) => RecordObject
  /** Takes note of the records that `load` gave. */
  readonly read: (records: readonly unknown[] | undefined) => void
  /** The signs of the runs that other devices have in progress. A save must pass them on, or those would look cut off. */
  readonly signsOfOthers: () => RecordObject[]
  /** A save has replaced the signs that this browser's pages had left in the store. */
  readonly forgetLocalSigns: () => void
  /** A page is one of this browser's. The lock says whether it is still there, so its signs count for nothing. */
  readonly noteLocalPage: (page: string) => void
  readonly isRunElsewhere: (turnId: string | undefined) => boolean
  readonly mayComeBack: (turnId: string | undefined) => boolean
  /** Whether the store has a sign from a page of this browser, which would keep other devices waiting. */
  readonly hasLocalSign: () => boolean
}

interface Sign {
  readonly page: unknown
  /** By the other device's clock. */
  readonly at: number
  /** By this one's. */
  readonly seenAt: number
  /** It was old when it was first seen, and followed no other. */
  readonly isStale: boolean
}

/** With no new sign for this long, the page that ran the turn is taken to be gone. */
const SILENCE_MS = 15_000
/** A first sign that is this old is not waited on. A page that has been silent this long is no longer looked out for. */
const STALE_MS = 120_000

export function createPresence(): Presence {
  const page = randomId()
  const localPages = new Set<unknown>([page])
  /** By turn, since two devices may each be running one. */
  const signs = new Map<unknown, Sign>()
  /** The signs at the end of the copy that was last read. */
  let inStore: readonly RecordObject[] = []

  /** How long ago another device's last sign for a turn was seen. */
  function silenceOf(turnId: string | undefined): number {
    const sign = signs.get(turnId)
    return sign && !localPages.has(sign.page) ? Date.now() - sign.seenAt : Infinity
  }

  function isRunElsewhere(turnId: string | undefined): boolean {
    return silenceOf(turnId) < SILENCE_MS && !signs.get(turnId)?.isStale
  }

  function note(sign: RecordObject): void {
    const at = asCount(sign.at) ?? 0
    const earlier = signs.get(sign.turnId)
    const isStale = !earlier && Date.now() - at > STALE_MS
    if (earlier?.at !== at) signs.set(sign.turnId, { page: sign.page, at, seenAt: Date.now(), isStale })
  }

  return {
    page,
    signOfLife: (turnId) => localRecord('alive', { turnId, page, at: Date.now() }),
    read(records = []) {
      const start = records.findLastIndex((record) => localKindOf(asFields(record)) !== 'alive') + 1
      const given = records.slice(start).map(asFields)
      if (!given.length) signs.clear()
      for (const sign of given) note(sign)
      inStore = given
    },
    signsOfOthers: () => inStore.filter(({ turnId }) => isRunElsewhere(asText(turnId))),
    forgetLocalSigns() {
      for (const [turnId, sign] of signs) if (localPages.has(sign.page)) signs.delete(turnId)
    },
    noteLocalPage(local) {
      localPages.add(local)
    },
    isRunElsewhere,
    mayComeBack: (turnId) => silenceOf(turnId) < STALE_MS,
    hasLocalSign: () => [...signs.values()].some((sign) => localPages.has(sign.page)),
  }
}
