// When a session closes: shortly after the last thing that needs it has let go.

/** The reason of an abort when the session is being deleted. */
export const DELETED: Error = /* @__PURE__ */ new DOMException('The session was deleted.', 'AbortError')
/** The reason of an abort when the session's user has gone, so that a request would carry another's credentials. */
export const SIGNED_OUT: Error = /* @__PURE__ */ new DOMException('The session was closed.', 'AbortError')

/** Whether a session has closed in such a way that nothing more may be stored. */
export function isForgotten({ reason }: AbortSignal): boolean {
  return reason === DELETED || reason === SIGNED_OUT
}

export interface Lifetime {
  /** Aborts when the session closes. */
  readonly signal: AbortSignal
  /** Keeps the session open until the function that it returns is called. */
  readonly retain: () => () => void
  /** Starts the wait again, if nothing retains the session. */
  readonly closeWhenUnused: () => void
  readonly close: (reason?: unknown) => void
}

/** Long enough to outlast a remount or a change of route. */
const LINGER_MS = 1000

/** While `isBusy`, the session stays open. Call `closeWhenUnused` when that may have changed. */
export function createLifetime(isBusy: () => boolean): Lifetime {
  const controller = new AbortController()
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

  return { signal: controller.signal, retain, closeWhenUnused, close }
}
