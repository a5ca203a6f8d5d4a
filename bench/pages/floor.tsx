import { enter, follow } from './harness.ts'

// Plain text with no framework, in a new block every 1,000 characters: what the browser alone costs.
let column: HTMLElement
let block: Text | undefined
let waiting = ''

function flush() {
  while (waiting) {
    if (!block || block.length >= 1000)
      block = column.appendChild(document.createElement('p')).appendChild(new Text())
    const room = 1000 - block.length
    block.appendData(waiting.slice(0, room))
    waiting = waiting.slice(room)
  }
}

enter({
  prepare: (messages) => (root) => {
    root.innerHTML = '<div class="scroller"><div class="column"></div></div>'
    column = root.querySelector('.column')!
    column.append(messages.at(-1)?.text ?? '')
    follow(root.querySelector('.scroller'))
  },
  begin() {},
  push(token) {
    if (!waiting) requestAnimationFrame(flush)
    waiting += token
  },
  end() {},
})
