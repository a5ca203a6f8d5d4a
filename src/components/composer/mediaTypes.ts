/** Each pattern is a media type, or a prefix with a star, such as `image/*`. */
export function isAccepted(type: string, patterns: readonly string[]): boolean {
  return patterns.some((pattern) =>
    pattern.endsWith('*') ? type.startsWith(pattern.slice(0, pattern.indexOf('*'))) : type === pattern,
  )
}

/** Every browser decodes these types, so a file that fails to is damaged. That does not follow for HEIC or SVG. */
export function isCommonPicture(type: string): boolean {
  return /^image\/(png|jpeg|gif|webp)$/.test(type)
}
