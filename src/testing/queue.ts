import { deferred } from './script.ts'

/** Buffers items for one reader, who may start late. */
export class Queue<Item> {
  isClosed = false
  readonly #items: Item[] = []
  #arrival = deferred<void>()

  /** Does nothing once the queue is closed. */
  push(item: Item): void {
    if (this.isClosed) return
    this.#items.push(item)
    this.#arrival.resolve()
  }

  close(): void {
    this.isClosed = true
    this.#arrival.resolve()
  }

  async *read(): AsyncGenerator<Item> {
    while (this.#items.length > 0 || !this.isClosed) {
      if (this.#items.length === 0) {
        this.#arrival = deferred()
        await this.#arrival.promise
      }
      yield* this.#items.splice(0)
    }
  }
}
