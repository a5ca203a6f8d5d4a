import type { StepName } from './steps.ts'
import type { StoreFaults } from './store.ts'

/** What a session is put through. */
export interface Plan {
  /** The device of each tab. */
  readonly tabs: readonly ['laptop', ...('laptop' | 'phone')[]]
  /** How likely each step is, against the others. */
  readonly steps: Readonly<Partial<Record<StepName, number>>>
  /** Each session gets one of these. */
  readonly storeFaults: readonly [StoreFaults, ...StoreFaults[]]
  readonly hasIndexedDb: boolean
}

const USER_STEPS = { goOn: 14, send: 1, stop: 1, replacePrompt: 3, switchVersion: 4, retry: 3, focus: 2 }
const SHAKY = {
  saveFails: 0.08,
  saveIsLate: 0.08,
  saveLosesResponse: 0.08,
  loadFails: 0.03,
  loadIsLate: 0.08,
}

export const STORM: Plan = {
  tabs: ['laptop', 'laptop', 'phone'],
  steps: {
    ...USER_STEPS,
    sendTwice: 1,
    answerEverywhere: 4,
    reload: 1,
    kill: 1,
    doom: 3,
    goOffline: 1,
    loseResponse: 0.5,
  },
  storeFaults: [
    {},
    SHAKY,
    { ...SHAKY, saveHangs: 0.04, loadHangs: 0.01 },
    { saveFails: 0.6 },
    { saveIsLate: 0.4, saveLosesResponse: 0.3 },
  ],
  hasIndexedDb: true,
}

/** One tab and no faults. Whatever fails here is a plain bug, in the kit or in the oracle. */
export const CALM: Plan = { tabs: ['laptop'], steps: USER_STEPS, storeFaults: [{}], hasIndexedDb: true }
