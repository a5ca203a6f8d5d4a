import {
  called,
  envelope,
  errored,
  parked,
  type Payload,
  returned,
  said,
  started,
} from '../support/records.ts'

/**
 * An archive of 300 turns. Turn 40's `migrate` call is the slowest, every 50th turn has a failed call, turn 211 fails,
 * and 18 turns are cancelled with a call unanswered.
 */
export function supportCase() {
  const records: ReturnType<typeof envelope>[] = []
  let second = 0
  const add = (payload: Payload, seconds = 1) => records.push(envelope((second += seconds) * 1024, payload))
  for (let turn = 1; turn <= 300; turn++) {
    const id = `call-${turn}`
    add({ ...started(turn), source: 'runtime' }, 120)
    add(said(`Answer ${turn}`))
    add({ type: 'LOG', channel: 'log', source: 'host', data: { level: 'info', message: `Booted ${turn}` } })
    add(called(`${id}-a`, 'read', { path: `a${turn}.ts` }))
    add(called(id, turn === 40 ? 'migrate' : 'bash', { command: `make ${turn}` }))
    add(returned(`${id}-a`))
    const cancelled = turn > 100 && turn <= 118
    if (!cancelled)
      add(returned(id, turn % 50 ? 'ok' : `Error: broke ${turn}`, turn % 50 === 0), turn === 40 ? 93 : 1)
    const ending =
      turn === 211
        ? errored({ failureClass: 'out_of_memory', failureMessage: 'The sandbox ran out of memory' })
        : parked(cancelled ? 'cancelled' : 'idle', { turnSeq: turn })
    add({ ...ending, source: 'runtime' })
  }
  return records
}
