import { readFileSync } from 'node:fs'
import { storybookTest } from '@storybook/addon-vitest/vitest-plugin'
import react from '@vitejs/plugin-react'
import { playwright } from '@vitest/browser-playwright'
import { defineConfig } from 'vitest/config'
import { emulateMedia, launchOptions } from './test/support/chromium.ts'
import { realAnswers, specExamples } from './test/support/data.ts'

const { exports } = JSON.parse(readFileSync(new URL('package.json', import.meta.url), 'utf8'))
const entries = Object.values<{ default?: string }>(exports).flatMap(
  (entry) => entry.default?.replace(/^\.\/dist(.*)\.js$/, 'src$1.ts') ?? [],
)

const inChromium = () => ({
  enabled: true,
  headless: true,
  screenshotFailures: false,
  viewport: { width: 900, height: 700 },
  provider: playwright({ launchOptions }),
  instances: [{ browser: 'chromium' as const }],
})

/** It builds the whole Storybook, so it has a command of its own. */
const SITE = 'test/storybook/site.test.ts'

export default defineConfig({
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  build: {
    lib: { entry: [...entries, 'src/styles.css'], formats: ['es'] },
    cssCodeSplit: true,
    minify: false,
    rolldownOptions: {
      external: /^(?![./]|src\/|[A-Z]:)/,
      // One file per module keeps each "use client" and lets apps drop what they do not import.
      output: { preserveModules: true, preserveModulesRoot: 'src', entryFileNames: '[name].js' },
    },
  },
  test: {
    testTimeout: 30_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 8000, interval: 15 } },
    projects: [
      {
        extends: true,
        test: {
          name: 'node',
          include: ['test/**/*.test.ts'],
          exclude: [SITE],
          // They mostly wait on sockets, so even two cores can take three. The browser's tests go first, and alone.
          maxWorkers: 3,
          sequence: { groupOrder: 1 },
        },
      },
      { extends: true, test: { name: 'site', include: [SITE] } },
      {
        extends: true,
        test: {
          name: 'browser',
          fileParallelism: false,
          include: ['test/**/*.test.tsx'],
          browser: { ...inChromium(), commands: { realAnswers, specExamples, emulateMedia } },
        },
      },
      {
        extends: true,
        plugins: [storybookTest()],
        // Stories share one page, as they do in Storybook, so the kit loads once.
        test: { name: 'stories', isolate: false, fileParallelism: false, browser: inChromium() },
      },
    ],
  },
})
