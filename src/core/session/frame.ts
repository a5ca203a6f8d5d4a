/** A hidden tab gets no animation frames, so a timer stands in. */
const HIDDEN_TAB_MS = 100
/** Outside a browser there are no frames at all. */
const FRAME_MS = 16

/** Calls back before the next paint. Returns a function that cancels both timers, which the callback must call too. */
export function onNextFrame(callback: () => void): () => void {
  const frame = globalThis.requestAnimationFrame?.(callback)
  const timer = setTimeout(callback, frame === undefined ? FRAME_MS : HIDDEN_TAB_MS)
  return () => {
    globalThis.cancelAnimationFrame?.(frame)
    clearTimeout(timer)
  }
}
