// Unit test files share their workers, so each must leave the globals as it found them.
import { afterAll, vi } from 'vitest'

// By default, `@hono/node-server` replaces these two with classes of its own.
const { Request, Response } = globalThis

afterAll(() => {
  Object.assign(globalThis, { Request, Response })
  vi.useRealTimers()
  vi.restoreAllMocks()
  vi.unstubAllGlobals()
})
