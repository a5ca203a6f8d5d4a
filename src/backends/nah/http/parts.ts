// The parts of one connection, which its commands share.
import type { SessionLink } from '../../../core/session/transport.ts'
import { createEndpoint, type Endpoint, type EndpointOptions } from './endpoint.ts'
import { type Feed, type FeedOptions, startFeed } from './feed.ts'
import { createOwnRuns, type OwnRuns } from './ownRuns.ts'
import { createReader } from './reader.ts'
import { createRunNotes, type RunNotes } from './runNotes.ts'
import { createSequencer, type Sequencer } from './sequencer.ts'

export interface Parts {
  readonly link: SessionLink
  readonly endpoint: Endpoint
  readonly sequencer: Sequencer
  readonly notes: RunNotes
  readonly feed: Feed
  readonly ownRuns: OwnRuns
}

export function startParts(link: SessionLink, options: EndpointOptions & FeedOptions): Parts {
  const endpoint = createEndpoint(options, link.sessionId)
  const sequencer = createSequencer(link)
  const notes = createRunNotes(link, sequencer)
  const feed = startFeed(link, createReader(link, endpoint, sequencer), options)
  const ownRuns = createOwnRuns({ link, endpoint, sequencer, feed, notes })
  return { link, endpoint, sequencer, notes, feed, ownRuns }
}
