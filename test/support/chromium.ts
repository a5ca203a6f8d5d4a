import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import type { Page } from 'playwright'

const onPath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
  .find((path) => existsSync(path))

/** With no path, Playwright looks for its own browser and fails loudly if there is none. */
export const launchOptions = {
  executablePath: process.env.CHROMIUM_PATH ?? onPath,
  args: ['--disable-quic'],
}

export const emulateMedia = ({ page }: { page: Page }, options: object) => page.emulateMedia(options)
