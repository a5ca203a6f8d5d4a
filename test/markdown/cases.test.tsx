import type { FenceProps } from 'turnline'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { page } from 'vitest/browser'
import { stream } from './support.tsx'

const units = (text: string) => text.split('')

describe('as models write it', () => {
  it.each([
    'Tea is $4 and cake is $7; check $SHELL.',
    'Return List<Order> for <user id>.',
    'Pick x in [0, 10) please',
    'Wait 2~3 days for 10~20 boxes.',
    '<script>alert(1)</script> <img src=x onerror=alert(1)>',
    'Delete *.tmp files',
    'Use snake_case_names and 2 * n',
  ])('shows %j as written, at every prefix', (text) => {
    const check = (root: HTMLElement, sofar: string) => {
      expect([sofar.trim(), sofar.replace(/ \*\s*$/, '')]).toContain(root.textContent.trim())
      expect(root.querySelector(':not(div, p)')).toBeNull()
    }
    const root = stream().play(text, check)
    expect(root.textContent).toBe(text)
  })

  it('leaves code unchanged at every prefix, and a fence inside a longer one', () => {
    const code = 'a__b = 2 * n\n```js\n**x\n```\n| y'
    const root = stream().play(`\`\`\`\`\n${code}\n\`\`\`\``, (root, sofar) => {
      if (sofar.length < 6) return
      expect([...root.firstElementChild!.children].map(({ className }) => className)).toEqual(['tl-code'])
      const [shown, typed] = [root.querySelector('code')!.textContent, sofar.slice(5)]
      expect(shown.trimEnd()).toBe(typed.replace(/\n`+$/, '').trimEnd())
    })
    expect(root.querySelector('code')!.textContent).toBe(`${code}\n`)
  })

  it.each(['Intro\n\n', 'Intro\n'])('never flashes a table’s pipes, and keeps it a table (%j)', (intro) => {
    let wasTable = false
    const root = stream().play(
      `${intro}| Step | What |\n|:--|--:|\n| 1 | wash<br>dry <b>x</b> |\n| 2 | **fold** |\n`,
      (root) => {
        expect(root.textContent).not.toMatch(/[|*]/)
        if (wasTable) expect(root.querySelector('table')).not.toBeNull()
        wasTable = root.querySelector('table') !== null
      },
    )
    expect(root.querySelectorAll('td')[1]!.innerText).toBe('wash\ndry <b>x</b>')
  })

  it.each([
    ['**结论：**可以发布', 'strong', '结论：'],
    ['A ***very* bold** claim', 'strong', 'very bold'],
    ['A **bold *claim*** here', 'em', 'claim'],
    ['Use **`a_b`** here', 'strong', 'a_b'],
    ['Only ~~this~~ one', 'del', 'this'],
    ['Run `npm test` now', 'code', 'npm test'],
    ['See [the docs](https://example.com/a) now', 'a', 'the docs'],
  ])('shows %j with no syntax at any prefix', (text, tag, inside) => {
    const root = stream().play(text, (root) => expect(root.textContent).not.toMatch(/[*~`]|https/))
    expect(root.querySelector(tag)?.textContent).toBe(inside)
  })

  it('repairs only the live tail', () => {
    const view = stream()
    expect(view.show('Delete *.tmp files\n\nThen **sto', true).innerText).toBe(
      'Delete *.tmp files\n\nThen sto',
    )
    expect(view.show('Delete *.tmp files\n\nThen **sto').innerText).toBe('Delete *.tmp files\n\nThen **sto')
  })

  it('keeps the lines of a block of HTML, as text', () => {
    expect(stream().play('Intro\n\n<config>\n  <a>1</a>\n</config>').innerText).toBe(
      'Intro\n\n<config>\n  <a>1</a>\n</config>',
    )
  })

  it('lays out an Arabic answer from the right, even if it opens with a Latin word', () => {
    expect(getComputedStyle(stream().show('## React\n\nمكتبة لبناء واجهات المستخدم')).direction).toBe('rtl')
  })

  it('breaks single lines', () => {
    expect(stream().play('red\ngreen\nblue').innerText).toBe('red\ngreen\nblue')
  })

  it('links a footnote once its note arrives, with ids of its own', () => {
    const [first, second] = [stream(), stream()]
    const text = 'Claim[^1]\n\nOne\n\nTwo\n\n[^1]: The note'
    first.play(text, (root, sofar) => expect(root.querySelector('sup a') !== null).toBe(sofar.includes(']:')))
    const root = second.show(text)
    expect(
      root.querySelector(`[id="${root.querySelector('sup a')!.getAttribute('href')!.slice(1)}"]`)
        ?.textContent,
    ).toContain('The note')
    const ids = [...document.querySelectorAll('.tl-markdown [id]')].map(({ id }) => id)
    expect([ids.length, new Set(ids).size]).toEqual([6, 6])
  })

  it('never shows half an emoji', () => {
    const check = (root: HTMLElement) => expect(root.textContent).not.toMatch(/\p{Surrogate}|\uFFFD/u)
    expect(stream().play(units('Hi 🙂 **👍🏽**\n```\n🎉'), check).textContent).toContain('🙂')
  })
})

describe('safety', () => {
  it('opens links in a new tab, and makes unsafe ones plain text', () => {
    const root = stream().show(
      '[a](https://example.com) [b](javascript:alert(1)) [c](data:text/html,x) <JavaScript:x> ![d](data:image/png,x)',
    )
    expect([...root.querySelectorAll('a')].map(({ href, target, rel }) => [href, target, rel])).toEqual([
      ['https://example.com/', '_blank', 'noopener noreferrer'],
    ])
    expect(root.textContent).toBe('a b c JavaScript:x d')
  })

  it.each([
    'https://pix.invalid/a.png?n=plum',
    '//pix.invalid/a.png',
    'https://cdn.invalid@pix.invalid/a.png',
    'http:pix.invalid/a.png',
  ])('names the host of the image %s and does not load it', (src) => {
    const root = stream({ imageHosts: ['cdn.invalid'] }).play(`![logo](${src})`, (root) =>
      expect(root.querySelector('img')).toBeNull(),
    )
    expect(root.textContent).toBe('logo Load image from pix.invalid')
  })

  it('loads an image on a click, or from an allowed host', async () => {
    const text = `![logo](${location.origin}/a.png)`
    const root = stream().show(text)
    await page.getByRole('button').click()
    expect(root.querySelector('img')).toMatchObject({ alt: 'logo', referrerPolicy: 'no-referrer' })
    expect(
      stream({ imageHosts: [location.host] })
        .show(text)
        .querySelector('img'),
    ).not.toBeNull()
  })
})

describe('code blocks', () => {
  const code = '/* one\n   two */\nconst text = `a\nb` // end\nreturn 1'

  it('labels, copies and colours code, without moving it', async () => {
    const copy = vi.spyOn(navigator.clipboard, 'writeText').mockResolvedValue()
    onTestFinished(() => copy.mockRestore())
    const view = stream()
    const root = view.show(`\`\`\`ts\n${code}\n\`\`\``)
    const size = () => [root.offsetHeight, view.find('.tl-code-chunk').offsetWidth]
    const before = size()
    await expect.poll(() => view.texts('[data-token=keyword]')).toEqual(['const', 'return'])
    expect([view.texts('[data-token=comment]'), view.texts('[data-token=string]')]).toEqual([
      ['/* one', '   two */', '// end'],
      ['`a', 'b`'],
    ])
    expect([size(), view.texts('.tl-code-language')]).toEqual([before, ['ts']])
    await page.getByRole('button', { name: 'Copy' }).click()
    await expect.element(page.getByRole('button', { name: 'Copied' })).toBeVisible()
    expect(copy).toHaveBeenCalledWith(code)
  })

  it('leaves an unknown language plain', async () => {
    const view = stream()
    view.show('```constructor\nreturn 1\n```\n\n```py\nreturn 2\n```')
    await expect.poll(() => view.texts('[data-token=keyword]')).toEqual(['return'])
    expect(view.find('code').querySelector('[data-token]')).toBeNull()
  })

  it('scrolls wide code and tables inside themselves', () => {
    const view = stream()
    const root = view.show(
      `\`\`\`\n${'wide '.repeat(900)}\n\`\`\`\n\n${'| heading '.repeat(40)}|\n${'|---'.repeat(40)}|`,
    )
    expect(
      [root, view.find('pre'), view.find('.tl-table')].map((box) => box.scrollWidth > box.clientWidth),
    ).toEqual([false, true, true])
  })

  it('gives a language to the app’s renderer, and says while its block is open', () => {
    const view = stream({
      fences: { chart: ({ code, streaming }: FenceProps) => `${code}${streaming ? '…' : '.'}` },
    })
    expect(view.show('```chart\n1,2', true).textContent).toBe('1,2…')
    expect(view.show('```chart\n1,2\n```\n\nNext', true).textContent).toBe('1,2.\nNext')
  })

  it('lets the app draw code itself', () => {
    const view = stream({ components: { code: ({ children }) => <samp>{children}</samp> } })
    view.show('`a`\n\n```js\nb\n```')
    expect(view.texts('samp')).toEqual(['a', 'b\n'])
  })
})
