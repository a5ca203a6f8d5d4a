/** The quick tier: the folders that test the model and the backends' formats. Nothing in them starts a browser or a process. */
export const UNIT_TESTS =
  'test/{core,dialects,ag-ui,ai-sdk,session,own-backend,versions,fuzz,released}/**/*.test.ts'

// Between them, these two match a test file in any folder, so `npm test` needs no list and leaves none out.
export const NODE_TESTS = '**/*.{test,spec}.?(c|m)[jt]s'
export const BROWSER_TESTS = '**/*.{test,spec}.[jt]sx'

export const TIMEOUTS = {
  testTimeout: 30_000,
  hookTimeout: 60_000,
  expect: { poll: { timeout: 8000, interval: 15 } },
}

// Projects run in this order. Vitest runs two together only if they have as many workers, and Chromium's have one.
export const PHASES = {
  unit: { sequence: { groupOrder: 1 }, maxWorkers: 3 },
  node: { sequence: { groupOrder: 2 }, maxWorkers: 2 },
  // One page at a time, since the tests rely on having the focus and the keyboard.
  chromium: { sequence: { groupOrder: 3 }, maxWorkers: 1 },
  site: { sequence: { groupOrder: 4 } },
}
