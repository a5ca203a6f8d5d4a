// Calls in both directions over one WebSocket. Playwright's own calls cost too much to make a few hundred a session.

type Methods<Api> = Record<keyof Api, (...args: never[]) => unknown>

export type Remote<Api extends Methods<Api>> = <Name extends keyof Api>(
  name: Name,
  ...args: Parameters<Api[Name]>
) => Promise<Awaited<ReturnType<Api[Name]>>>

interface Socket {
  send(text: string): void
  addEventListener(type: 'message', listener: (event: { readonly data: unknown }) => void): void
}

type Frame =
  | { readonly type: 'call'; readonly id: number; readonly name: string; readonly args: never[] }
  | { readonly type: 'result'; readonly id: number; readonly value: never }
  | { readonly type: 'error'; readonly id: number; readonly message: string }

/** Serves `own` to the other end, and gives a function that calls what the other end serves. */
export function connect<Own extends Methods<Own>, Other extends Methods<Other>>(
  socket: Socket,
  own: Own,
): Remote<Other> {
  const waiting = new Map<number, { resolve: (value: never) => void; reject: (error: Error) => void }>()
  let lastId = 0

  async function serve(id: number, name: keyof Own, args: never[]): Promise<void> {
    try {
      socket.send(JSON.stringify({ type: 'result', id, value: await own[name](...args) }))
    } catch (error) {
      socket.send(JSON.stringify({ type: 'error', id, message: String(error) }))
    }
  }

  socket.addEventListener('message', ({ data }) => {
    const frame = JSON.parse(String(data)) as Frame
    if (frame.type === 'call') {
      void serve(frame.id, frame.name as keyof Own, frame.args)
      return
    }
    const caller = waiting.get(frame.id)
    waiting.delete(frame.id)
    if (frame.type === 'result') caller?.resolve(frame.value)
    else caller?.reject(new Error(frame.message))
  })

  return (name, ...args) =>
    new Promise((resolve, reject) => {
      lastId++
      waiting.set(lastId, { resolve, reject })
      socket.send(JSON.stringify({ type: 'call', id: lastId, name, args }))
    })
}
