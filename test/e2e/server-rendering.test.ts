import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { chromium } from 'playwright'
import { renderToString } from 'react-dom/server'
import { loadRecords } from 'turnline/core'
import { createAexHandler } from 'turnline/server'
import { createGate, defaultAgent, say, tools } from 'turnline/testing/server'
import { build, type Rolldown } from 'vite'
import { expect, it, onTestFinished } from 'vitest'
import { getRequestListener } from '@hono/node-server'
import { launchOptions } from '../support/chromium.ts'
import { serveAex } from '../support/live.ts'
import { page as renderPage } from './hydrated/page.tsx'

it(
  'renders on the server with its text, hydrates in another time zone without a warning, and resumes',
  { timeout: 40_000 },
  async () => {
    const gate = createGate()
    const { server, transport, api, id } = await serveAex({
      agent: (prompt, context) =>
        context.turn === 1
          ? defaultAgent(prompt, context)
          : [tools({ name: 'slow', duration: gate }), say('Resumed')],
    })
    await api.send(id, 'Why is the checkout test flaky?')
    await expect.poll(async () => (await api.get(id)).status).toBe('idle')
    await api.send(id, 'Go on')
    await gate.reached
    const records = await loadRecords(transport, id)
    const html = renderToString(renderPage(id, records))
    expect(html).toMatch(/Why is the checkout test flaky\?.*<table.*Go on/s)

    // React's development build is the one that warns of every mismatch.
    const built = await build({
      configFile: 'demo/vite.config.ts',
      logLevel: 'error',
      define: { 'process.env.NODE_ENV': '"development"' },
      build: { write: false, minify: false, rolldownOptions: { input: 'test/e2e/hydrated/client.tsx' } },
    })
    const files = (built as Rolldown.RolldownOutput).output.filter((file) => file.type === 'chunk')
    const handler = createAexHandler({
      apiKey: server.apiKey,
      baseUrl: server.url,
      identify: () => 'someone',
      authorize: () => true,
    })
    const data = encodeURIComponent(JSON.stringify({ id, records }))
    const app = createServer(
      getRequestListener((request) => {
        const path = new URL(request.url).pathname.slice(1)
        if (path.startsWith('agent')) return handler(request)
        const script = files.find(({ fileName }) => fileName === path)?.code
        const body =
          script ??
          `<!doctype html><meta charset="utf-8"><div id="root" data-props="${data}">${html}</div><script type="module" src="/${files[0]!.fileName}"></script>`
        return new Response(body, { headers: { 'content-type': script ? 'text/javascript' : 'text/html' } })
      }) as () => void,
    ).listen(0, '127.0.0.1')
    const browser = await chromium.launch(launchOptions)
    onTestFinished(async () => {
      await browser.close()
      app.close().closeAllConnections()
    })

    const page = await browser.newPage({ timezoneId: 'Pacific/Chatham', locale: 'ar-EG' })
    const complaints: string[] = []
    page.on(
      'console',
      (message) => ['error', 'warning'].includes(message.type()) && complaints.push(message.text()),
    )
    page.on('pageerror', (error) => complaints.push(error.message))
    const draft = JSON.stringify({ state: { draft: 'Kept', pending: [], notes: [] }, version: 1 })
    await page.addInitScript(
      ([name, value]) => sessionStorage.setItem(name!, value!),
      [`turnline:${JSON.stringify(['', 'aex', id])}`, draft],
    )
    await page.goto(`http://127.0.0.1:${(app.address() as AddressInfo).port}`)
    await expect.poll(() => server.openSockets()).toBe(1)
    gate.open()
    await page.locator('.tl-chat .tl-text', { hasText: 'Resumed' }).waitFor()
    expect(complaints).toEqual([])
    expect(await page.locator('.tl-chat .tl-bubble').allTextContents()).toEqual([
      'Why is the checkout test flaky?',
      'Go on',
    ])
    expect([
      await page.getByRole('textbox').inputValue(),
      await page.evaluate('document.querySelector("table") === window.served'),
    ]).toEqual(['Kept', true])
  },
)
