export function give(
  target: Element,
  how: 'drop' | 'paste',
  files: File[],
  texts: Record<string, string> = {},
) {
  const data = new DataTransfer()
  for (const file of files) data.items.add(file)
  for (const [type, text] of Object.entries(texts)) data.setData(type, text)
  const init = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data }
  return target.dispatchEvent(how === 'drop' ? new DragEvent(how, init) : new ClipboardEvent(how, init))
}

/** A PNG of one pixel, in base64. */
export const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='

export const bytesOf = (base64: string) => Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))

/** A picture that decodes, padded to `size` bytes. */
export function picture(name = 'a.png', size?: number) {
  const bytes = bytesOf(PIXEL)
  return new File([bytes, new Uint8Array(size ? size - bytes.length : 0)], name, { type: 'image/png' })
}
