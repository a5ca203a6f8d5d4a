// jsdom, where many apps run their tests, has no layout and so neither of these APIs.

/** Calls back when any of the elements changes size. Returns a function that stops watching. */
export function onResize(elements: readonly Element[], callback: () => void): () => void {
  const observer = globalThis.ResizeObserver && new ResizeObserver(callback)
  for (const element of elements) observer?.observe(element)
  return () => observer?.disconnect()
}

export function isTouchScreen(): boolean {
  return globalThis.matchMedia?.('(pointer: coarse)').matches ?? false
}
