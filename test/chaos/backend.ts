import type { Transport } from 'turnline/core'
import type { LocalServer, LocalServerOptions, WireRecord } from 'turnline/testing/server'
import type { Line } from './line.ts'

/** What the server says happened. */
export interface Truth {
  readonly journal: readonly WireRecord[]
  readonly prompts: readonly string[]
  /** The journal's records that the server has lost, as nah does in a restart. */
  readonly forgotten: ReadonlySet<WireRecord>
  /** In a truth that was narrowed to one tab, the records ahead of which it lacks some that the server has lost. */
  readonly afterCuts?: ReadonlySet<WireRecord>
  /** The numbers of the turns that a request to aex's `/cancel` may have reached. */
  readonly stoppedTurns: Set<number>
}

export interface Reading {
  readonly lines: string[]
  /** Where the server's records leave two outcomes open, both, as `a or b`. */
  readonly outcomes: string[]
}

export interface Backend {
  /** Whether its history holds the prompts and its sends have keys. If not, one tab sends, and only it shows them. The other follows. */
  readonly keepsPrompts: boolean
  /** Whether a restart loses its history. */
  readonly forgetsInRestart: boolean
  /** The steps that do not apply. */
  readonly without?: RegExp
  open(server: LocalServer, settings: LocalServerOptions): Promise<string>
  readonly transport: (server: LocalServer, line: Line, sessionId: string) => Transport
  /** Names a record that the server stores, and no other. */
  idOf(record: WireRecord): unknown
  /** A line for each item, and each turn's outcome. It must not use the kit's dialect or reducer. */
  read(truth: Truth): Reading
  /** The part of the truth that a tab with these records can be held to. Default: all of it. */
  narrow?(truth: Truth, records: readonly WireRecord[]): Truth
}
