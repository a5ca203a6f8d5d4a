export type Random = ReturnType<typeof createRandom>

/** Mulberry32. Each `stream` of a seed is its own sequence, so timing in one cannot shift another. */
export function createRandom(seed: number, stream = 0) {
  let state = Math.imul(seed, 0x9e3779b1) ^ Math.imul(stream + 1, 0x85ebca6b)
  function next(): number {
    state = (state + 0x6d2b79f5) | 0
    let mixed = Math.imul(state ^ (state >>> 15), state | 1)
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61)
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32
  }
  const int = (least: number, most: number) => least + Math.floor(next() * (most - least + 1))
  return {
    int,
    chance: (odds: number) => next() < odds,
    pick: <T>(list: readonly [T, ...T[]]): T => list[int(0, list.length - 1)] as T,
  }
}
