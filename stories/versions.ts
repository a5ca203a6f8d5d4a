import type { Item, Timeline, Turn } from 'turnline/core'

/** A turn, and the versions of the turn that follows it. */
export interface Branch {
  readonly id: string
  readonly prompt: string
  readonly reply: string
  readonly next?: readonly Branch[]
}

/** The timeline of one path. `chosen` has the ids of the versions to show. Elsewhere, the last version is shown. */
export function pathOf(first: readonly Branch[], chosen: readonly string[] = []): Timeline {
  const items: Item[] = []
  const turns: Turn[] = []
  for (let versions = first; versions.length > 0;) {
    const count = versions.length
    const found = versions.findIndex(({ id }) => chosen.includes(id))
    const index = found < 0 ? count - 1 : found
    const { id, prompt, reply, next = [] } = versions[index]!
    turns.push({
      id,
      number: turns.length + 1,
      outcome: 'succeeded',
      ...(count > 1 && { versions: { index, count } }),
    })
    items.push(
      { id: `prompt of ${id}`, turnId: id, messageId: id, kind: 'user', text: prompt },
      { id: `reply of ${id}`, turnId: id, kind: 'text', text: reply, streaming: false },
    )
    versions = next
  }
  return { items, turns, pending: [], usage: {}, cost: { status: 'unavailable' }, diagnostics: [] }
}

export const releaseNotes: readonly Branch[] = [
  {
    id: 'changes',
    prompt: 'What changed in the cart this week?',
    reply: 'Totals now refresh when a coupon is removed, and the cart survives a sign-in.',
    next: [
      {
        id: 'long',
        prompt: 'Write the release note',
        reply:
          '### Cart\n\n- Totals refresh as soon as a coupon is removed.\n- The cart is kept when you sign in.',
        next: [{ id: 'title', prompt: 'Give it a title', reply: '**A cart that keeps up**' }],
      },
      {
        id: 'short',
        prompt: 'Write the release note in one sentence, for customers who have never used a coupon',
        reply: 'Your cart now shows the right total at once, and stays with you when you sign in.',
      },
      {
        id: 'german',
        prompt: 'Write the release note in German',
        reply: 'Der Warenkorb zeigt sofort die richtige Summe und bleibt nach der Anmeldung erhalten.',
      },
    ],
  },
]
