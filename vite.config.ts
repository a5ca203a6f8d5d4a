import { readFileSync } from 'node:fs'
import { storybookTest } from '@storybook/addon-vitest/vitest-plugin'
import react from '@vitejs/plugin-react'
import { playwright } from '@vitest/browser-playwright'
import { defaultExclude, defineConfig } from 'vitest/config'
import { emulateMedia, launchOptions } from './test/support/chromium.ts'
import { realAnswers, specExamples } from './test/support/data.ts'
import { BROWSER_TESTS, NODE_TESTS, PHASES, TIMEOUTS, UNIT_TESTS } from './test/support/tiers.ts'

const { exports } = JSON.parse(readFileSync(new URL('package.json', import.meta.url), 'utf8'))
const entries = Object.values<{ default?: string }>(exports).flatMap(
  (entry) => entry.default?.replace(/^\.\/dist(.*)\.js$/, 'src$1.ts') ?? [],
)

const inChromium = (commands = {}) => ({
  ...PHASES.chromium,
  browser: {
    enabled: true,
    headless: true,
    // The tests find elements by a part of their text, and check that no such element is left.
    locators: { exact: false },
    screenshotFailures: false,
    viewport: { width: 900, height: 700 },
    provider: playwright({ launchOptions }),
    instances: [{ browser: 'chromium' as const }],
    commands,
  },
})

/** It builds the whole Storybook, so it has a command of its own. */
const SITE = 'test/storybook/site.test.ts'
/** These need the heavy packages in `frameworks/`, so they have a command of their own. */
const FRAMEWORKS = 'frameworks/*.test.ts'

export default defineConfig({
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  build: {
    lib: { entry: [...entries, 'src/styles.css'], formats: ['es'] },
    // Vite's default moves on with its releases.
    target: ['chrome111', 'edge111', 'firefox114', 'safari16.4', 'ios16.4'],
    cssCodeSplit: true,
    minify: false,
    rolldownOptions: {
      external: /^(?![./]|src\/|[A-Z]:)/,
      // One file per module keeps each "use client" and lets apps drop what they do not import.
      output: { preserveModules: true, preserveModulesRoot: 'src', entryFileNames: '[name].js' },
    },
  },
  test: {
    ...TIMEOUTS,
    projects: [
      'vitest.unit.config.ts',
      {
        extends: true,
        plugins: [storybookTest()],
        // Stories share one page, as they do in Storybook, so the kit loads once.
        test: { ...inChromium(), name: 'stories', isolate: false },
      },
      {
        extends: true,
        test: {
          ...PHASES.node,
          name: 'node',
          include: [NODE_TESTS],
          exclude: [...defaultExclude, UNIT_TESTS, SITE, FRAMEWORKS],
        },
      },
      {
        extends: true,
        test: {
          ...inChromium({ realAnswers, specExamples, emulateMedia }),
          name: 'browser',
          include: [BROWSER_TESTS],
          setupFiles: ['test/support/noProfiling.ts'],
        },
      },
      { extends: true, test: { ...PHASES.node, name: 'frameworks', include: [FRAMEWORKS] } },
      { extends: true, test: { ...PHASES.site, name: 'site', include: [SITE] } },
    ],
  },
})
