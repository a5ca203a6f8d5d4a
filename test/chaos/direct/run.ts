import { type Report, runSeeds, type Seeds } from '../run.ts'
import { openBrowser } from './browser.ts'
import { type DirectOptions, runDirectSession } from './session.ts'

/** With more, two cores fall behind the pages' fast clocks. */
const AT_ONCE = 12

/** What finished sessions leave in its storage slows a browser down. */
const PER_BROWSER = 125

/** Runs the seeds from `first` on, in Chromium. */
export async function runDirectChaos(options: DirectOptions & Seeds): Promise<Report[]> {
  const { first = 1, sessions } = options
  const reports: Report[] = []
  for (let done = 0; done < sessions; done += PER_BROWSER) {
    const share = { first: first + done, sessions: Math.min(PER_BROWSER, sessions - done) }
    reports.push(...(await runInOneBrowser({ ...options, ...share })))
  }
  return reports
}

async function runInOneBrowser(options: DirectOptions & Seeds): Promise<Report[]> {
  const browser = await openBrowser()
  try {
    const running = runSeeds(options, AT_ONCE, (seed) => runDirectSession(seed, browser, options))
    return await Promise.race([running, browser.crashed])
  } finally {
    await browser.close()
  }
}
