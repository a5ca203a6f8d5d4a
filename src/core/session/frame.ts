/** A hidden tab gets no animation frames. */
const HIDDEN_TAB_MS = 100

/** Calls back before the next paint, or after a short while. The callback must call the function returned. */
export function onNextFrame(callback: () => void): () => void {
  const frame = globalThis.requestAnimationFrame?.(callback)
  const timer = setTimeout(callback, frame === undefined ? 16 : HIDDEN_TAB_MS)
  return () => {
    globalThis.cancelAnimationFrame?.(frame)
    clearTimeout(timer)
  }
}
