import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp, rm } from 'node:fs/promises'
import type { AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { serve } from '@hono/node-server'
import { serveStatic } from '@hono/node-server/serve-static'
import { Hono } from 'hono'
import { type Browser, chromium, type Page } from 'playwright'
import { beforeAll, expect, onTestFinished } from 'vitest'
import { launchOptions } from '../support/chromium.ts'

/** Builds the Storybook and serves it under a sub-path. A console error or a failed request fails the test. */
export function prepareSite(): (path: string) => Promise<Page> {
  let browser: Browser
  let base: string
  beforeAll(async () => {
    const root = await mkdtemp(join(tmpdir(), 'turnline-storybook-'))
    await promisify(execFile)('npm', ['run', 'storybook:build', '--', '-o', join(root, 'design/review')], {
      env: { ...process.env, NODE_ENV: 'production', VITEST: undefined },
    })
    // A browser asks the host's root for its icon, whatever the page's path.
    const app = new Hono().get('/favicon.ico', (c) => c.body(null, 204)).use(serveStatic({ root }))
    const server = serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0 })
    await once(server, 'listening')
    base = `http://127.0.0.1:${(server.address() as AddressInfo).port}/design/review/`
    browser = await chromium.launch(launchOptions)
    return async () => {
      await browser.close()
      server.close()
      await rm(root, { recursive: true })
    }
  }, 180_000)

  return async (path) => {
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 } })
    const faults: string[] = []
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()))
    page.on('pageerror', (error) => faults.push(error.message))
    page.on('requestfailed', (request) => faults.push(`Failed: ${request.url()}`))
    page.on('response', (response) => response.status() >= 400 && faults.push(`Refused: ${response.url()}`))
    onTestFinished(async () => {
      const seen = [...faults]
      await page.close()
      expect(seen).toEqual([])
    })
    await page.goto(base + path)
    return page
  }
}
