/** Whether a file's URL holds the file itself. */
export function isDataUrl(url: unknown): url is `data:${string}` {
  return typeof url === 'string' && url.startsWith('data:')
}
