import { runChaos } from './run.ts'

const [first, sessions = 0] = process.argv.slice(2).map(Number)
// Once the channel has nothing left to send, only a timer or a socket that a session left behind keeps this alive.
await runChaos({ first, sessions, onResult: (result) => process.send?.(result) })
setTimeout(() => {
  throw new Error(`Still at work with every tab closed: ${process.getActiveResourcesInfo().join(', ')}`)
}, 20_000).unref()
