import { history, LAST_WORDS, type Message } from '../answers.ts'
import './page.css'

export interface Contender {
  /** Converts a history to the kit's own form, which is not timed, and gives the function that shows it. */
  prepare(messages: Message[]): (root: HTMLElement) => void
  /** Sends a prompt, and resolves once the answer can begin. */
  begin(): Promise<void> | void
  push(token: string): void
  end(): void
}

const root = document.getElementById('root')!
const frame = () => new Promise(requestAnimationFrame)
const wait = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms))

/** For kits that do not follow the stream themselves, so that every contender paints its newest text. */
export function follow(scroller: HTMLElement | null) {
  if (scroller)
    new ResizeObserver(() => (scroller.scrollTop = scroller.scrollHeight)).observe(
      scroller.firstElementChild!,
    )
}

export function enter(contender: Contender) {
  let show: (root: HTMLElement) => void
  const bench = {
    prepare: (count: number) => void (show = contender.prepare(history(count))),

    /** Milliseconds until the last message has been painted. */
    async open(hasHistory: boolean) {
      await frame()
      const start = performance.now()
      show(root)
      do await frame()
      while (hasHistory && !root.textContent.includes(LAST_WORDS))
      await wait(0)
      return performance.now() - start
    },

    async begin(prefix: string) {
      await wait(200)
      await contender.begin()
      if (prefix) contender.push(prefix)
      await bench.settle()
    },

    /** Waits until the page has stood still for a while. */
    async settle() {
      let still = 0
      const observer = new MutationObserver(() => (still = 0))
      observer.observe(root, { subtree: true, childList: true, characterData: true })
      while (still++ < 15) await frame()
      observer.disconnect()
    },

    /** Delivers four-character tokens by the wall clock, and counts the frames that changed the page. */
    async stream(text: string, tokensPerSecond: number) {
      let [changed, painted, running, sent] = [false, 0, true, 0]
      const observer = new MutationObserver(() => (changed = true))
      observer.observe(root, { subtree: true, childList: true, characterData: true })
      const count = () => {
        if (changed) painted++
        changed = false
        if (running) requestAnimationFrame(count)
      }
      count()
      const start = performance.now()
      while (sent < text.length) {
        await wait(Math.max(4, 1000 / tokensPerSecond))
        const due = Math.min(
          text.length,
          Math.floor(((performance.now() - start) * tokensPerSecond) / 1000) * 4,
        )
        for (; sent < due; sent += 4) contender.push(text.slice(sent, sent + 4))
      }
      await frame()
      running = false
      observer.disconnect()
      return { painted, seconds: (performance.now() - start) / 1000 }
    },

    /** Ends the answer, and gives the first of its words that the page does not hold in order. */
    async finish(answer: string) {
      contender.end()
      await bench.settle()
      const shown = root.textContent
      let at = 0
      const visible = answer.replace(/\]\([^)]*\)|^\s*```.*|&\w+;|<br>/gm, ' ')
      return visible.match(/[a-z]{4,}/g)?.find((word) => !(at = shown.indexOf(word, at) + 1))
    },
  }
  Object.assign(window, { bench })
  return bench
}

export type Bench = ReturnType<typeof enter>
