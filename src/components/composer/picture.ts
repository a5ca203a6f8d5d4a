// Checks a picture and scales it down. This module is loaded when the first picture is attached.
import type { AttachmentLimits } from '../../core/session/transport.ts'
import { isAccepted } from './mediaTypes.ts'

const DEFAULT_MAX_SIDE = 2048
const QUALITY = 0.85
/** How far into a file to look for the mark of an animation. A colour profile can come before it. */
const HEADER_BYTES = 65_536

/** The picture to send: a smaller copy, or the file itself. Gives nothing if the file does not decode. */
export async function fitPicture(file: File, limits: AttachmentLimits): Promise<File | undefined> {
  // The bitmap is upright: the browser applies the orientation that the camera noted.
  const bitmap = await createImageBitmap(file).catch(() => undefined)
  if (!bitmap) return undefined
  try {
    const { maxImageSide = DEFAULT_MAX_SIDE } = limits
    const scale = maxImageSide === false ? 1 : maxImageSide / Math.max(bitmap.width, bitmap.height)
    if (scale >= 1 || (await mayBeAnimated(file))) return file
    const copy = await encode(draw(bitmap, scale), file, limits)
    // Scaling blurs the flat colours of a screenshot, which can make its file larger.
    return copy && copy.size < file.size ? copy : file
  } catch {
    // A browser can refuse a canvas, as when it is short of memory. The picture itself is sound.
    return file
  } finally {
    bitmap.close()
  }
}

/** A canvas would keep only the first frame. No browser writes GIFs, so a still one is left alone too. */
async function mayBeAnimated(file: File): Promise<boolean> {
  if (file.type === 'image/gif') return true
  const header = new TextDecoder('latin1').decode(await file.slice(0, HEADER_BYTES).arrayBuffer())
  if (header.startsWith('WEBPVP8X', 8)) return header.includes('ANIM')
  const [beforePixels = ''] = header.split('IDAT', 1)
  return header.startsWith('PNG', 1) && beforePixels.includes('acTL')
}

function draw(bitmap: ImageBitmap, scale: number): OffscreenCanvasRenderingContext2D {
  const width = Math.max(1, Math.round(bitmap.width * scale))
  const height = Math.max(1, Math.round(bitmap.height * scale))
  const context = new OffscreenCanvas(width, height).getContext('2d')
  if (!context) throw new Error('The browser gave no canvas.')
  context.imageSmoothingQuality = 'high'
  context.drawImage(bitmap, 0, 0, width, height)
  return context
}

/** Keeps the file's format if the result fits. A photo that came as a PNG often fits only in a lossy format. */
async function encode(
  context: OffscreenCanvasRenderingContext2D,
  file: File,
  { accept, maxBytes }: AttachmentLimits,
): Promise<File | undefined> {
  for (const type of new Set([file.type, 'image/jpeg', 'image/webp'])) {
    if (type === 'image/jpeg' && hasTransparency(context)) continue
    // A browser that cannot write this type writes a PNG, so it is the blob's own type that counts.
    const blob = await context.canvas.convertToBlob({ type, quality: QUALITY })
    if (blob.size > maxBytes || !isAccepted(blob.type, accept)) continue
    const name = blob.type === file.type ? file.name : withExtension(file.name, blob.type)
    return new File([blob], name, { type: blob.type, lastModified: file.lastModified })
  }
  return undefined
}

function hasTransparency(context: OffscreenCanvasRenderingContext2D): boolean {
  const { data } = context.getImageData(0, 0, context.canvas.width, context.canvas.height)
  for (let alpha = 3; alpha < data.length; alpha += 4) {
    if (data[alpha] !== 255) return true
  }
  return false
}

function withExtension(name: string, type: string): string {
  return `${name.replace(/\.\w+$/, '')}.${type.replace('image/', '')}`
}
