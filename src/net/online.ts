// What the browser knows of its network. Elsewhere, as on a server, it counts as online.

export function isOffline(): boolean {
  return globalThis.navigator?.onLine === false
}

/** Resolves when the browser next comes online. It rejects with the signal's reason as soon as that aborts. */
export function nextOnline(signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted()
    addEventListener('online', () => resolve(), { once: true, signal })
    signal.addEventListener('abort', () => reject(signal.reason), { once: true })
  })
}
