export function createRandom(seed: number) {
  let state = seed
  function below(count: number): number {
    state = (state * 48271) % 2147483647
    return Math.floor((state / 2147483647) * count)
  }
  return {
    below,
    pick: <T>(...choices: T[]) => choices[below(choices.length)] as T,
    some: <T>(most: number, make: (index: number) => T) =>
      Array.from({ length: below(most + 1) }, (_, index) => make(index)),
  }
}
