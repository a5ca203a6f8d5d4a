import { StrictMode } from 'react'
import { Chat, clearDrafts, Composer, type ComposerProps, Files, TurnlineProvider } from 'turnline'
import { agUiTransport } from 'turnline/ag-ui'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { page, userEvent } from 'vitest/browser'
import { button } from '../support/chat.tsx'
import { bytesOf, give, picture } from '../support/files.ts'
import { frames, render } from '../support/render.tsx'

type Limits = NonNullable<ComposerProps['attachments']>

const pdf = (name: string, text = '%PDF') => new File([text], name, { type: 'application/pdf' })

/** Noise, which no format compresses well. Its left half is red, or with `clear`, transparent. */
async function photo(name: string, type: string, { clear = false, width = 400, height = 200 } = {}) {
  const context = new OffscreenCanvas(width, height).getContext('2d')!
  const pixels = context.createImageData(width, height)
  let seed = 1
  for (let at = 0; at < pixels.data.length; at++) {
    seed = (seed * 48_271) % 2_147_483_647
    pixels.data[at] = at % 4 === 3 ? 255 : seed % 256
  }
  context.putImageData(pixels, 0, 0)
  context.fillStyle = 'red'
  context[clear ? 'clearRect' : 'fillRect'](0, 0, width / 2, height)
  // Chromium encodes when it is idle, and on a page that draws no frame it can wait a second for that.
  void frames()
  return new File([await context.canvas.convertToBlob({ type, quality: 1 })], name, { type })
}

async function look(file: File) {
  const bitmap = await createImageBitmap(file)
  const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext('2d')!
  context.drawImage(bitmap, 0, 0)
  const at = (x: number, y: number) => [...context.getImageData(x, y, 1, 1).data]
  return { size: [bitmap.width, bitmap.height], at }
}

function composer(limits: Partial<Limits> = {}) {
  const attachments = { accept: ['image/*', 'application/pdf'], maxBytes: 5e6, maxFiles: 5, ...limits }
  const view = render(<Composer onSend={() => {}} attachments={attachments} />)
  return { ...view, drop: (...files: File[]) => give(view.find('textarea'), 'drop', files) }
}

/** The file that leaves the composer when this one is dropped on it. */
function sentFor(file: File, limits?: Partial<Limits>) {
  return new Promise<File>((resolve) => {
    async function upload(sent: File) {
      resolve(sent)
      return '/stored'
    }
    composer({ maxImageSide: 100, ...limits, upload }).drop(file)
  })
}

describe('a large picture', () => {
  it('is scaled down by default, and accepted if it fits only then', async () => {
    const file = await photo('wide.jpg', 'image/jpeg', { width: 4096, height: 64 })
    const view = composer({ maxBytes: file.size - 1 })
    view.drop(file)
    await expect.poll(() => view.container.querySelector('img')?.naturalWidth).toBe(2048)
    expect(view.texts('.tl-file-name')).toEqual(['wide.jpg'])
  })

  it('stays upright when the camera noted a turn', async () => {
    const plain = await photo('turned.jpg', 'image/jpeg')
    // An Exif segment with one entry: orientation 6, a quarter turn clockwise.
    const exif = bytesOf('/+EAIkV4aWYAAE1NACoAAAAIAAEBEgADAAAAAQAGAAAAAAAA')
    const turned = new File([plain.slice(0, 2), exif, plain.slice(2)], plain.name, { type: plain.type })
    const { size, at } = await look(await sentFor(turned))
    expect(size).toEqual([50, 100])
    expect(at(45, 5)[0]).toBeGreaterThan(240)
  })

  it.each([
    { clear: true, maxBytes: 5e6, name: 'a.png', alpha: 0 },
    { clear: true, maxBytes: 4000, name: 'a.webp', alpha: 0 },
    { clear: false, maxBytes: 4000, name: 'a.jpeg', alpha: 255 },
  ])(
    'keeps its transparency, and its format if that fits: $name',
    async ({ clear, maxBytes, name, alpha }) => {
      const sent = await sentFor(await photo('a.png', 'image/png', { clear }), { maxBytes })
      const { size, at } = await look(sent)
      expect([sent.name, size, at(5, 5)[3]]).toEqual([name, [100, 50], alpha])
    },
  )

  it('is left alone if it is an animated PNG', async () => {
    const still = await photo('a.png', 'image/png')
    // The chunks acTL and fcTL, which make the picture the first frame of an animation. They follow the 33-byte header.
    const animation = bytesOf(
      'AAAACGFjVEwAAAABAAAAALQt6aAAAAAaZmNUTAAAAAAAAAGQAAAAyAAAAAAAAAAAAAEACgAAk6f0PQ==',
    )
    const animated = new File([still.slice(0, 33), animation, still.slice(33)], 'a.png', { type: still.type })
    expect(await sentFor(animated)).toBe(animated)
  })

  it('is left alone if it is a GIF, if it is within the limit, or if scaling is off', async () => {
    const header = bytesOf('R0lGODlhkAHIAIAAAAAAAP///w==')
    const frame = bytesOf('IfkEAAoAAAAsAAAAAAEAAQAAAgJEAQA=')
    const gif = new File([header, frame, frame, ';'.padEnd(50_000)], 'a.gif', { type: 'image/gif' })
    const still = await photo('a.jpg', 'image/jpeg')
    expect(await sentFor(gif)).toBe(gif)
    expect(await sentFor(still, { maxImageSide: 400 })).toBe(still)
    expect(await sentFor(still, { maxImageSide: false })).toBe(still)
  })
})

describe('a file that cannot be sent', () => {
  it('is refused with its name and the cause, and takes no other file’s place', async () => {
    const gone = pdf('gone.pdf')
    const read = vi.spyOn(Blob.prototype, 'arrayBuffer').mockRejectedValueOnce(new Error('Not found'))
    onTestFinished(() => read.mockRestore())
    const view = composer({ maxFiles: 1 })
    view.drop(gone, pdf('empty.pdf', ''), new File(['text'], 'fake.png', { type: 'image/png' }), picture())
    await expect.poll(() => view.texts('button .tl-file-name')).toEqual(['a.png'])
    expect(view.texts('[role=alert] .tl-note')).toEqual([
      'gone.pdf could not be read.',
      'empty.pdf is empty.',
      'fake.png could not be opened as a picture. It may be damaged.',
    ])
  })

  it('is called a folder if it is one', async () => {
    const entry = vi.spyOn(DataTransferItem.prototype, 'webkitGetAsEntry')
    entry.mockReturnValue({ isDirectory: true } as FileSystemEntry)
    onTestFinished(() => entry.mockRestore())
    composer().drop(new File([], 'Holiday'))
    await expect.element(page.getByRole('alert')).toMatchTextContent('Holiday is a folder.')
  })
})

/** A chat whose uploads end when the test says so. */
function uploading(first: { sessionId?: string } = { sessionId: 'a' }) {
  const uploads: (PromiseWithResolvers<string> & { signal: AbortSignal })[] = []
  const bodies: { messages: { content: unknown }[] }[] = []
  const opening = Promise.withResolvers<string>()
  const direct = agUiTransport({
    url: '/agent',
    async fetch(_, init) {
      bodies.push(JSON.parse(init!.body as string))
      return new Response('', { headers: { 'content-type': 'text/event-stream' } })
    },
    attachments: {
      upload(_, { signal }) {
        const upload = { ...Promise.withResolvers<string>(), signal }
        uploads.push(upload)
        return upload.promise
      },
    },
  })
  const transport = { ...direct, open: () => opening.promise }
  const tree = ({ sessionId, scope }: { sessionId?: string; scope?: string }) => (
    <StrictMode>
      <TurnlineProvider transport={transport} scope={scope}>
        <Chat sessionId={sessionId} />
      </TurnlineProvider>
    </StrictMode>
  )
  const view = render(tree(first))
  return {
    ...view,
    uploads,
    bodies,
    opening,
    show: (props: Parameters<typeof tree>[0]) => view.rerender(tree(props)),
    chips: () => view.texts('.tl-dock .tl-file').map((text) => text.trim()),
    async drop(...files: File[]) {
      give(view.find('textarea'), 'drop', files)
      await expect.poll(() => uploads.length).toBe(files.length)
      await expect.element(page.getByText('Uploading…')).toBeVisible()
    },
  }
}

describe('an upload', () => {
  it('holds the message back until it ends, and the message carries the links in order', async () => {
    const view = uploading()
    await view.drop(pdf('one.pdf'), pdf('two.pdf'))
    view.uploads[1]!.resolve('https://files.example/2')
    await userEvent.type(view.find('textarea'), 'Hi{Enter}')
    expect([view.chips(), view.texts('[data-busy] bdi'), view.find('textarea').textContent]).toEqual([
      ['one.pdf', 'two.pdf'],
      ['one.pdf'],
      'Hi',
    ])
    view.uploads[0]!.resolve('https://files.example/1')
    await button('Send').click()
    const links = [1, 2].map((n) => ({ source: { type: 'url', value: `https://files.example/${n}` } }))
    await expect.poll(() => view.bodies[0]?.messages[0]?.content).toMatchObject([{ text: 'Hi' }, ...links])
    expect(view.uploads.map(({ signal }) => signal.aborted)).toEqual([false, false])
  })

  it('says why it failed, and is aborted when its file is removed', async () => {
    const view = uploading()
    await view.drop(pdf('one.pdf'), pdf('two.pdf'), pdf('three.pdf'))
    await button('Remove two.pdf').click()
    view.uploads[0]!.reject(new Error('The disk is full.'))
    view.uploads[1]!.resolve('/late')
    view.uploads[2]!.resolve('')
    await expect
      .poll(() => view.texts('[role=alert] .tl-note'))
      .toEqual(['one.pdf could not be uploaded: The disk is full.', 'three.pdf could not be uploaded.'])
    expect([view.chips(), view.uploads[1]!.signal.aborted]).toEqual([[], true])
  })

  it('goes on in its own chat while another is open, and so does its error', async () => {
    const view = uploading()
    await view.drop(pdf('one.pdf'), pdf('two.pdf'))
    view.show({ sessionId: 'b' })
    expect(view.chips()).toEqual([])
    view.uploads[0]!.resolve('/one')
    view.uploads[1]!.reject(new Error('No'))
    await frames()
    expect(view.text()).not.toContain('.pdf')
    view.show({ sessionId: 'a' })
    expect([view.chips(), view.texts('[role=alert]')]).toEqual([
      ['one.pdf'],
      ['two.pdf could not be uploaded: No'],
    ])
  })

  it('follows a new chat into the session that it opens', async () => {
    const view = uploading({})
    await userEvent.type(view.find('textarea'), 'Hi{Enter}')
    await view.drop(pdf('one.pdf'))
    view.opening.resolve('a')
    await expect.poll(() => view.bodies.length).toBe(1)
    view.show({ sessionId: 'a' })
    view.uploads[0]!.resolve('/one')
    await expect.element(button('Send')).toBeEnabled()
    expect(view.chips()).toEqual(['one.pdf'])
    view.show({})
    expect(view.chips()).toEqual([])
  })

  it.each(['scope', 'clearDrafts'])(
    'is aborted and never shown when the user changes, by %s',
    async (how) => {
      const view = uploading()
      await view.drop(pdf('one.pdf'))
      if (how === 'scope') view.show({ sessionId: 'a', scope: 'next' })
      else clearDrafts()
      await expect.poll(() => view.uploads[0]!.signal.aborted).toBe(true)
      view.uploads[0]!.resolve('/one')
      await frames()
      expect(view.text()).not.toContain('.pdf')
    },
  )
})

it('asks for an output file’s link again after the device has slept, though no timer ran', async () => {
  const opened: string[] = []
  vi.spyOn(HTMLAnchorElement.prototype, 'click').mockImplementation(function (this: HTMLAnchorElement) {
    opened.push(this.pathname)
  })
  onTestFinished(() => void vi.restoreAllMocks())
  let count = 0
  render(<Files files={[{ name: 'a.txt', link: async () => `/link-${++count}` }]} />)
  const file = page.getByTitle('Download a.txt')
  await file.click()
  await file.click()
  await expect.poll(() => opened).toEqual(['/link-1', '/link-1'])
  const { now } = Date
  vi.spyOn(Date, 'now').mockImplementation(() => now() + 2 * 3_600_000)
  await file.click()
  await expect.poll(() => opened).toEqual(['/link-1', '/link-1', '/link-2'])
})
