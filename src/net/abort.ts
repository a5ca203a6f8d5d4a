/** Rejects with the signal's reason as soon as that aborts, though the work itself goes on. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason)
    void work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort))
    signal?.throwIfAborted()
    signal?.addEventListener('abort', abort)
  })
}
