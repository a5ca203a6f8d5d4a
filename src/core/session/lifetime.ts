// When a session closes: shortly after the last thing that needs it has let go.

/** The reason of an abort when the session is being deleted. */
export const DELETED: Error = /* @__PURE__ */ new DOMException('The session was deleted.', 'AbortError')
/** The reason of an abort when the session's user has gone, so that a request would carry another's credentials. */
const SIGNED_OUT: Error = /* @__PURE__ */ new DOMException('The session was closed.', 'AbortError')

/** Whether a session has closed in such a way that nothing more may be stored. */
export function isForgotten({ reason }: AbortSignal): boolean {
  return reason === DELETED || reason === SIGNED_OUT
}

export interface Lifetime {
  /** Aborts when the session closes. */
  readonly signal: AbortSignal
  /** Aborts when the session's user has gone, which may be after it has closed and before its last save. */
  readonly signedOut: AbortSignal
  /** Keeps the session open until the function that it returns is called. */
  readonly retain: () => () => void
  /** Starts the wait again, if nothing retains the session. */
  readonly closeWhenUnused: () => void
  readonly close: () => void
  readonly signOut: () => void
}

/** A session that closes may begin one last save within this time. Any later, and another user could have signed in. */
export const LAST_SAVE_MS = 1000
/** Long enough to outlast a remount or a change of route. */
const LINGER_MS = 1000

/** While `isBusy`, the session stays open. Call `closeWhenUnused` when that may have changed. */
export function createLifetime(isBusy: () => boolean, allSignedOut?: AbortSignal): Lifetime {
  const controller = new AbortController()
  const signedIn = new AbortController()
  const retainers = new Set<symbol>()
  let timer: ReturnType<typeof setTimeout> | undefined

  function closeWhenUnused(): void {
    clearTimeout(timer)
    if (retainers.size || controller.signal.aborted) return
    timer = setTimeout(() => {
      if (!retainers.size && !isBusy()) close()
    }, LINGER_MS)
  }

  function close(reason?: unknown): void {
    clearTimeout(timer)
    controller.abort(reason)
  }

  function retain(): () => void {
    const retainer = Symbol()
    retainers.add(retainer)
    return () => {
      retainers.delete(retainer)
      closeWhenUnused()
    }
  }

  function signOut(): void {
    signedIn.abort()
    close(SIGNED_OUT)
  }

  const signedOut = allSignedOut ? AbortSignal.any([signedIn.signal, allSignedOut]) : signedIn.signal
  return { signal: controller.signal, signedOut, retain, closeWhenUnused, close: () => close(), signOut }
}
