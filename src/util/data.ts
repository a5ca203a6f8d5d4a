/** The first index below `length` at which `isPast` holds, given that it holds from there on. */
export function bisect(length: number, isPast: (index: number) => boolean): number {
  let low = 0
  for (let high = length; low < high;) {
    const middle = (low + high) >>> 1
    if (isPast(middle)) high = middle
    else low = middle + 1
  }
  return low
}

/** Deep equality of plain data. A field that is `undefined` equals a missing one. */
export function equal(a: unknown, b: unknown): boolean {
  if (a === b) return true
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return false
  if (Array.isArray(a) !== Array.isArray(b)) return false
  const one = a as Record<string, unknown>
  const other = b as Record<string, unknown>
  for (const key in one) if (!equal(one[key], other[key])) return false
  for (const key in other) if (other[key] !== undefined && !Object.hasOwn(one, key)) return false
  return true
}

/** A changed copy. A spread that adds fields is several times slower. */
export function merge<T extends object>(base: T, change: Partial<T>): T {
  return Object.assign({}, base, change)
}

/** The length of the start that two lists share. */
export function firstChange<T>(list: readonly T[], last: readonly T[]): number {
  let index = list === last ? list.length : 0
  while (index < list.length && list[index] === last[index]) index++
  return index
}

/** By how much each of some running totals has grown. `counted` is brought up to date. */
export function growth<Name extends string>(
  totals: Readonly<Partial<Record<Name, number>>>,
  counted: Partial<Record<Name, number>>,
): Partial<Record<Name, number>> {
  const grown: Partial<Record<Name, number>> = {}
  for (const name of Object.keys(totals) as Name[]) {
    const by = (totals[name] ?? 0) - (counted[name] ?? 0)
    if (by <= 0) continue
    grown[name] = by
    counted[name] = totals[name]
  }
  return grown
}
