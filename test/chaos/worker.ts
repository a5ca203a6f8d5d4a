import { aex } from './aex.ts'
import { nah } from './nah.ts'
import { runChaos } from './run.ts'

const [name, first, sessions] = process.argv.slice(2)
const backend = name === 'nah' ? nah : aex
await runChaos({
  backend,
  first: Number(first),
  sessions: Number(sessions),
  onResult: (result) => process.send?.(result),
})
// Once the channel has nothing left to send, only a timer or a socket that a session left behind keeps this alive.
setTimeout(() => {
  throw new Error(`Still at work with every tab closed: ${process.getActiveResourcesInfo().join(', ')}`)
}, 20_000).unref()
