export interface Emitter<Args extends unknown[]> {
  readonly emit: (...args: Args) => void
  /** Returns a function that stops listening. */
  readonly on: (listener: (...args: Args) => void) => () => void
}

export function createEmitter<Args extends unknown[]>(): Emitter<Args> {
  const listeners = new Set<(...args: Args) => void>()
  return {
    emit(...args) {
      for (const listener of listeners) listener(...args)
    },
    on(listener) {
      listeners.add(listener)
      return () => {
        listeners.delete(listener)
      }
    },
  }
}
