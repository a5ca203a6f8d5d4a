import { type Report, runSeeds, type Seeds } from '../run.ts'
import { openBrowser } from './browser.ts'
import { type DirectOptions, runDirectSession } from './session.ts'

/** With more, two cores fall behind the pages' fast clocks. */
const AT_ONCE = 12

/** Runs the seeds from `first` on, in Chromium. */
export async function runDirectChaos(options: DirectOptions & Seeds): Promise<Report[]> {
  const browser = await openBrowser()
  try {
    const running = runSeeds(options, AT_ONCE, (seed) => runDirectSession(seed, browser, options))
    return await Promise.race([running, browser.crashed])
  } finally {
    await browser.close()
  }
}
