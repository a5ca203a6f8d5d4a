// Over HTTP/1.1 a browser has six connections to a host, for all its tabs together. A GET that stays open takes one,
// so only a few may stay. Otherwise six open chats would leave none for a message, or for the app's own requests.

const SLOTS = 3
/** The slots in use where there are no Web Locks, as on plain HTTP. Only this page's can be counted there. */
const takenInPage = new Set<string>()

/** Says whether a slot was free. If so, it is the caller's until `signal` aborts. */
export async function takeSlot(url: string, signal: AbortSignal): Promise<boolean> {
  if (!('document' in globalThis)) return true
  const { host } = new URL(url, document.baseURI)
  for (let slot = 0; slot < SLOTS; slot++) {
    const name = `turnline:nah:${host}:${slot}`
    if (await takeLock(name, signal).catch(() => takeInPage(name, signal))) return true
  }
  return false
}

/** It rejects where Web Locks are missing or blocked. */
function takeLock(name: string, signal: AbortSignal): Promise<boolean> {
  return new Promise((resolve, reject) => {
    async function hold(lock: Lock | null): Promise<void> {
      resolve(lock !== null)
      if (lock) await aborted(signal)
    }
    navigator.locks.request(name, { ifAvailable: true }, hold).catch(reject)
  })
}

function takeInPage(name: string, signal: AbortSignal): boolean {
  if (takenInPage.has(name)) return false
  takenInPage.add(name)
  void aborted(signal).then(() => takenInPage.delete(name))
  return true
}

function aborted(signal: AbortSignal): Promise<unknown> {
  if (signal.aborted) return Promise.resolve()
  return new Promise((resolve) => signal.addEventListener('abort', resolve))
}
