/** What is counted. Each is noted when it has had an effect, and not when it is merely switched on. */
export const SIGHTS = [
  'connection dropped',
  'connection half-open',
  'connection with pongs only',
  'duplicate frame received',
  'frame ahead of the replay',
  'ticket refused',
  'handshake blocked',
  '429 received',
  '5xx received',
  'response lost to an accepted send',
  'server restarted',
  'request cut by a restart',
  'frame withheld from a hidden tab',
  'request or connection lost offline',
  'send refused as busy',
  'two tabs sent at once',
  'reload',
  'reload with a message pending',
  'approval answered',
  'turn stopped',
  'message retried by the user',
] as const

export type Sight = (typeof SIGHTS)[number]
export type Note = (sight: Sight, times?: number) => void
export type Tally = Map<Sight, number>
