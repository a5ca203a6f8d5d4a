// A config of its own, so that `npm run test:unit` starts without loading Storybook and Playwright.
import { defineConfig } from 'vitest/config'
import { PHASES, TIMEOUTS, UNIT_TESTS } from './test/support/tiers.ts'

export default defineConfig({
  resolve: { tsconfigPaths: true },
  test: {
    ...TIMEOUTS,
    ...PHASES.unit,
    name: 'unit',
    include: [UNIT_TESTS],
    // A worker loads the kit once for all of its files. A test that needs `vi.mock` belongs in another folder.
    isolate: false,
    setupFiles: ['test/support/sharedWorker.ts'],
  },
})
