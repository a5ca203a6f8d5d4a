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
  return Object.keys({ ...a, ...b }).every((key) => equal(Reflect.get(a, key), Reflect.get(b, key)))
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
