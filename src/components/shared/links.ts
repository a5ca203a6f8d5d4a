/** The URL, if a click on it can only go to a web page. */
export function webLink(url: string | undefined): string | undefined {
  return url && /^(https?:|\/)/i.test(url) ? url : undefined
}

/** Does what a click on a file's link would. */
export function openLink(name: string, href: string): void {
  const link = document.createElement('a')
  link.href = href
  link.download = name
  link.target = '_blank'
  link.rel = 'noopener noreferrer'
  link.click()
}

/** Saves content as a file. It gets a generic media type, so that a browser never runs it as a page. */
export function download(name: string, content: BlobPart): void {
  const link = document.createElement('a')
  link.href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }))
  link.download = name
  link.click()
  // The browser reads the URL some time after the click.
  setTimeout(() => URL.revokeObjectURL(link.href), 10_000)
}
