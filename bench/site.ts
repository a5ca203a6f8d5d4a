import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import tailwind from '@tailwindcss/vite'
import { chromium } from 'playwright'
import { build, preview } from 'vite'
import { launchOptions } from '../test/support/chromium.ts'
import { fromDist } from './dist.ts'
import type { Bench } from './pages/harness.ts'

declare global {
  const bench: Bench
}

/** The peers load these only for diagrams and the like, which no workload has. */
const OPTIONAL_PEERS = /^(mermaid|stream-diffs|@antv\/|@terrastruct\/)/
const here = import.meta.dirname

/** Builds a production page for each contender, with turnline from `dist/`, and serves them on loopback. */
export async function startSite(names: string[]) {
  const root = join(here, '.site')
  mkdirSync(root, { recursive: true })
  for (const name of names) {
    writeFileSync(
      join(root, `${name}.html`),
      `<!doctype html><meta charset="utf-8"><div id="root"></div><script type="module" src="../pages/${name}.tsx"></script>`,
    )
  }
  const config = { root, configFile: false, logLevel: 'error' } as const
  await build({
    ...config,
    plugins: [tailwind()],
    resolve: { alias: fromDist, dedupe: ['react', 'react-dom'] },
    build: {
      minify: !process.env.PROFILE,
      rolldownOptions: { external: OPTIONAL_PEERS, input: names.map((name) => join(root, `${name}.html`)) },
    },
  })
  const server = await preview({ ...config, preview: { host: '127.0.0.1', port: 0 } })
  const browser = await chromium.launch(launchOptions)

  async function open(name: string, query = '') {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } })
    const origin = server.resolvedUrls!.local[0]!
    page.on('pageerror', (error) => console.error(`${name}: ${error.message}`))
    await page.goto(`${origin}${name}.html?${query}`)
    // Until a locator has been used, tasks take most of a millisecond a frame longer than their CPU time.
    await page.locator('#root').count()
    const cdp = await page.context().newCDPSession(page)
    await cdp.send('Performance.enable')
    const metrics = async () =>
      Object.fromEntries(
        (await cdp.send('Performance.getMetrics')).metrics.map(({ name, value }) => [name, value]),
      )
    return { page, cdp, metrics }
  }

  return { open, version: browser.version(), close: () => Promise.all([browser.close(), server.close()]) }
}
