import { defaultAgent } from '../default-agent.ts'
import type { PaceOptions } from '../pace.ts'
import type { Agent } from '../script.ts'

export type Generation = 'park' | 'park-renamed' | 'run-terminal'

export interface LocalServerOptions extends PaceOptions {
  readonly agent?: Agent
  /** Which version of aex's protocol to speak. Default `park`. */
  readonly generation?: Generation
  /** Whether `run-terminal` socket frames name their predecessor. Default true. */
  readonly prevSequence?: boolean
  /** Whether a finished or cancelled turn parks as `idle` (the default) or under its outcome's name. */
  readonly parkAs?: 'idle' | 'outcome'
  /** What ends a failed turn in the park generations. Default `both`. */
  readonly failAs?: 'error' | 'park' | 'both'
  /** From a park until its cost is on the record. Default 1,500. */
  readonly settleMs?: number | 'never'
  /** How long the record still says `running` after a park. Default 250. */
  readonly busyMs?: number
  /** A socket ticket's lifetime. Default 60,000. */
  readonly ticketMs?: number
  /** The silence after which nah sends a comment line. Default 15,000. */
  readonly keepAliveMs?: number
  /** How many of a session's last frames nah can replay. Default 500. */
  readonly logFrames?: number
  /** Whether a nah stream sends its headers before it has a first byte to send. Default false. */
  readonly earlyHeaders?: boolean
  /** The most events, messages or sessions on one page. Default 1,000. */
  readonly pageSize?: number
}

export type Settings = PaceOptions & Required<Omit<LocalServerOptions, keyof PaceOptions>>

export function withDefaults(options: LocalServerOptions): Settings {
  return {
    ...options,
    agent: options.agent ?? defaultAgent,
    generation: options.generation ?? 'park',
    prevSequence: options.prevSequence ?? true,
    parkAs: options.parkAs ?? 'idle',
    failAs: options.failAs ?? 'both',
    settleMs: options.settleMs ?? (options.instant ? 0 : 1500),
    busyMs: options.busyMs ?? (options.instant ? 0 : 250),
    ticketMs: options.ticketMs ?? 60_000,
    keepAliveMs: options.keepAliveMs ?? 15_000,
    logFrames: options.logFrames ?? 500,
    earlyHeaders: options.earlyHeaders ?? false,
    pageSize: options.pageSize ?? 1000,
  }
}
