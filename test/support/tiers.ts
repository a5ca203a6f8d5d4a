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

// Each phase of `npm test` pairs a project in Chromium with one in Node, since one page alone leaves a core idle.
export const FIRST_PHASE = { sequence: { groupOrder: 0 }, maxWorkers: 3 }
export const SECOND_PHASE = { sequence: { groupOrder: 1 }, maxWorkers: 2 }
