/** Long work lets the page run its other tasks after this many milliseconds. */
const SLICE_MS = 25

/**
 * Gives a function for long work to await between its steps. When a slice of time is used up, that function
 * reports the progress and waits for a new task. Otherwise it returns at once.
 */
export function createYielder(): (reportProgress: () => void) => Promise<void> {
  let sliceStart = performance.now()
  return async (reportProgress) => {
    if (performance.now() - sliceStart < SLICE_MS) return
    reportProgress()
    await nextTask()
    sliceStart = performance.now()
  }
}

/** Uses a message, because a timer is delayed by four milliseconds, or by a second in a hidden tab. */
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel()
  return new Promise((resolve) => {
    port1.onmessage = () => {
      port1.close()
      resolve()
    }
    port2.postMessage(0)
  })
}
