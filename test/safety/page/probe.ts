declare global {
  interface Window {
    /** Everything unsafe that the page has ever held or done. */
    findings: Set<string>
    timers: Set<number>
    /** What the page's own code has written to the console. */
    printed: string[]
  }
}

/** Runs in the page, ahead of the kit. */
export function probe(): void {
  const findings = (window.findings = new Set())
  addEventListener('securitypolicyviolation', ({ effectiveDirective, blockedURI, sample }) =>
    findings.add(`violation: ${effectiveDirective} ${blockedURI} ${sample}`),
  )

  function inspect(element: Element): void {
    if (!element.closest('#root')) return
    if (element.matches('script, iframe, object, embed, link, meta, base, style, video, audio, image, use'))
      findings.add(`element: ${element.localName}`)
    for (const { name, value } of element.attributes) {
      const isUrl = /^(href|src|srcset|action|formaction|poster|ping|xlink:href)$/.test(name)
      const protocol = isUrl && URL.parse(value, location.href)?.protocol
      const isPreview = name === 'src' && value.startsWith('data:image/png;')
      if (name.startsWith('on') || (name === 'style' && value.includes('url(')))
        findings.add(`attribute: ${name}`)
      if (protocol && !/^(https?|mailto):$/.test(protocol) && !isPreview) findings.add(`url: ${protocol}`)
    }
    if (element.matches('a[href]:not([href^="#"], [target=_blank][rel="noopener noreferrer"])'))
      findings.add('link: not isolated')
  }
  new MutationObserver((changes) => {
    for (const { type, target, addedNodes } of changes)
      for (const node of type === 'attributes' ? [target] : addedNodes)
        if (node instanceof Element)
          [node, ...(type === 'attributes' ? [] : node.querySelectorAll('*'))].forEach(inspect)
  }).observe(document, { subtree: true, childList: true, attributes: true })

  const timers = (window.timers = new Set())
  const page: Window = window
  const [once, repeat] = [page.setTimeout.bind(page), page.setInterval.bind(page)]
  const clear = page.clearTimeout.bind(page)
  const forget = (id: number) => (timers.delete(id), clear(id))
  Object.assign(window, {
    setTimeout(callback: () => void, ms?: number) {
      const id = once(() => (timers.delete(id), callback()), ms)
      return (timers.add(id), id)
    },
    setInterval(callback: () => void, ms?: number) {
      const id = repeat(callback, ms)
      return (timers.add(id), id)
    },
    clearTimeout: forget,
    clearInterval: forget,
  })

  window.printed = []
  for (const level of ['debug', 'log', 'info', 'warn', 'error'] as const)
    console[level] = (...parts: unknown[]) => window.printed.push(parts.map(String).join(' '))
}
