// With no `scope`, the kit cannot tell the next user from this one. So what it stores belongs to a page id, which a
// provider has for as long as it is mounted, and which passes to the next page only through a reload.
import * as v from 'valibot'
import { randomId } from '../../util/id.ts'
import { parseJson } from '../../util/json.ts'
import { attempt, PREFIX } from './storage.ts'

/** Each page id begins with this, and goes on with the time at which it was made. */
export const PAGE = ' page '
const HANDOVER = `${PREFIX}handover`
/** A provider that mounts this long after its page has loaded may have waited behind a sign-in form. */
const CLAIM_WITHIN_MS = 10_000

const HandoverSchema = v.object({
  at: v.number(),
  pages: v.array(v.object({ backend: v.string(), id: v.string() })),
})

export interface HeldPage {
  readonly backend: string
  readonly id: string
}

/** The ids that are in use on this page. */
export const heldPages: Set<HeldPage> = /* @__PURE__ */ new Set()
/** By backend, the id for the next provider that mounts. Providers that mount together share it. */
const nextIds = new Map<string, string>()
/** The ids that the page before this one passed on, and that no provider has taken yet. */
let inherited: readonly HeldPage[] | undefined

export function inheritedPages(): readonly HeldPage[] {
  const [navigation] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[]
  if (navigation?.type !== 'reload') return []
  if (!inherited) {
    const { success, output } = v.safeParse(HandoverSchema, parseJson(sessionStorage.getItem(HANDOVER) ?? ''))
    // A reload begins before the old page hides. If this one began later, another page came between the two.
    inherited = success && Math.floor(performance.timeOrigin) <= output.at ? output.pages : []
  }
  const loadedAt = navigation.domContentLoadedEventEnd
  return loadedAt && performance.now() > loadedAt + CLAIM_WITHIN_MS ? [] : inherited
}

/** The id for a provider that is about to mount. It stores nothing, and so is safe during a render. */
export function findPageId(backend: string): string {
  const id =
    attempt(inheritedPages)?.find((page) => page.backend === backend)?.id ??
    nextIds.get(backend) ??
    `${PAGE}${Date.now()} ${randomId()}`
  if ('window' in globalThis) nextIds.set(backend, id)
  return id
}

/** Until `signal` aborts, a reload passes this id on. No provider that renders from now on gets it. */
export function holdPage(page: HeldPage, signal: AbortSignal): void {
  inherited = inherited?.filter(({ id }) => id !== page.id)
  for (const [backend, id] of nextIds) if (id === page.id) nextIds.delete(backend)
  heldPages.add(page)
  signal.addEventListener('abort', () => heldPages.delete(page))
  addEventListener('pagehide', handOver)
}

function handOver(): void {
  attempt(() => sessionStorage.setItem(HANDOVER, JSON.stringify({ at: Date.now(), pages: [...heldPages] })))
}
