import { toTurnlineError, TurnlineError } from '../../../net/errors.ts'
import { overNetwork, request } from '../../../net/http.ts'
import { retry } from '../../../net/retry.ts'
import type * as Wire from '../wire.ts'
import { type Abortable, type AexApi, type AexApiOptions, createApi, type Idempotent } from './api.ts'
import { openWithConfig } from './open.ts'
import { type AexTurnResult, assistantMessages, type AssistantTextEntry } from './result.ts'
import {
  listEvents,
  pollEvents,
  streamEnvelopes,
  type StreamOptions,
  waitFor,
  type WaitOptions,
} from './streams.ts'
import { type AexSendOptions, type AexTurn, startTurn } from './turn.ts'
import type { AexEventView } from './view.ts'

export interface LinkOptions extends Abortable {
  /** Seconds, or a duration such as `15m`, `1h` or `1d`. Default `1h`. */
  readonly expiresIn?: number | `${number}${'s' | 'm' | 'h' | 'd'}`
}

export interface Aex {
  openSession(config: Wire.AexSessionConfig, options?: Idempotent): Promise<AexSession>
  /** Opens a session, sends `message` and collects the turn. */
  run(
    config: Wire.AexSessionConfig & Pick<AexSendOptions, 'await'> & { readonly message: Wire.AexInput },
    options?: AexSendOptions,
  ): Promise<AexTurnResult>
  /** The handle of an existing session. It makes no request. */
  session(id: string): AexSession
  readonly sessions: Pick<AexApi, 'get' | 'list'>
}

export interface AexSession extends Record<
  Wire.AexControl,
  (options?: Abortable) => Promise<Wire.AexSessionRecord>
> {
  readonly id: string
  send(input: Wire.AexInput, options?: AexSendOptions): AexTurn
  /** Polls until the session has parked. */
  wait(options?: WaitOptions): Promise<Wire.AexSessionRecord>
  delete(options?: Abortable): Promise<void>
  events(): AexEvents
  readonly messages: (() => AexMessages) & { readonly all: AexMessages['list'] }
  outputs(): AexOutputs
}

export interface AexEvents {
  list(options?: Abortable): Promise<AexEventView[]>
  /** Polls, and ends once the session has parked. */
  stream(options?: StreamOptions & { readonly intervalMs?: number }): AsyncIterable<AexEventView>
  /** Over the socket, up to the first terminal or park. With `settleConsistent`, the record has parked by then. */
  streamEnvelopes(
    options?: StreamOptions & { readonly settleConsistent?: boolean },
  ): AsyncIterable<AexEventView>
  archiveLink(options?: LinkOptions): Promise<Wire.AexLink>
  /** The archive's text, as JSON Lines. */
  download(options?: Abortable): Promise<string>
}

/** The agent's messages, oldest first. */
export interface AexMessages {
  readonly list: (options?: Abortable) => Promise<AssistantTextEntry[]>
  readonly first: (options?: Abortable) => Promise<AssistantTextEntry | undefined>
  readonly last: (options?: Abortable) => Promise<AssistantTextEntry | undefined>
}

export interface AexOutputs {
  list(
    options?: Abortable,
  ): Promise<(Wire.AexOutput & { link(options?: LinkOptions): Promise<Wire.AexLink> })[]>
}

export function createAex(options: AexApiOptions): Aex {
  const api = createApi(options)
  const session = (id: string) => createSession(api, id)
  const openSession: Aex['openSession'] = async (config, init) =>
    session((await openWithConfig(api, config, init)).id)
  return {
    openSession,
    session,
    sessions: { get: (id, init) => api.get(id, init), list: (query, init) => api.list(query, init) },
    async run({ message, await: until, ...config }, init = {}) {
      const { idempotencyKey, signal } = init
      const opened = await openSession(config, {
        idempotencyKey: idempotencyKey && `${idempotencyKey}:open`,
        signal,
      })
      return opened.send(message, { await: until, ...init }).done()
    },
  }
}

function createSession(api: AexApi, id: string): AexSession {
  const control = (action: Wire.AexControl) => (init?: Abortable) => api.control(id, action, init)

  async function listMessages(init?: Abortable): Promise<AssistantTextEntry[]> {
    const pages: Wire.AexMessage[][] = []
    for await (const page of api.messagePages(id, { signal: init?.signal })) pages.push(page.rows)
    const rows = pages.flat().filter((row) => row.sender === 'assistant')
    // Some deployments have no messages route, so the messages are read from the events.
    return rows.length ? rows : assistantMessages(await listEvents(api, id, init))
  }

  const messages: AexMessages = {
    list: listMessages,
    first: async (init) => (await listMessages(init))[0],
    last: async (init) => (await listMessages(init)).at(-1),
  }

  return {
    id,
    send: (input, init) => startTurn(api, id, input, init),
    wait: (init) => waitFor(api, id, init),
    cancel: control('cancel'),
    suspend: control('suspend'),
    resume: control('resume'),
    approve: control('approve'),
    deny: control('deny'),
    delete: (init) => api.remove(id, init),
    messages: Object.assign(() => messages, { all: listMessages }),
    events: () => ({
      list: (init) => listEvents(api, id, init),
      stream: (init) => pollEvents(api, id, init),
      streamEnvelopes: (init) => streamEnvelopes(api, id, init),
      archiveLink: async (init) => api.archiveLink(id, inSeconds(init)),
      download: (init) => downloadArchive(api, id, init),
    }),
    outputs: () => ({
      async list(init) {
        const outputs = await api.outputs(id, init)
        return outputs.map((output) => ({
          ...output,
          link: async (options) => api.outputLink(id, output.id, inSeconds(options)),
        }))
      },
    }),
  }
}

async function downloadArchive(api: AexApi, id: string, { signal }: Abortable = {}): Promise<string> {
  const { url } = await api.archiveLink(id, { signal })

  async function download(): Promise<string> {
    // The link is its own credential, and may be on another host: it gets no key and none of the app's headers.
    const response = await request({ fetch: api.options.fetch }, url, { signal })
    return overNetwork(response.text(), signal)
  }

  try {
    return await retry(download, api.options.retry, signal)
  } catch (thrown) {
    signal?.throwIfAborted()
    // The original error may quote the secret link, so only its status is kept.
    const { status } = toTurnlineError(thrown)
    const code = status ? `http_${status}` : 'network'
    throw new TurnlineError(code, 'The archive could not be downloaded.', { status })
  }
}

const SECONDS_PER_UNIT: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400 }

function inSeconds({ expiresIn: duration = '1h', signal }: LinkOptions = {}) {
  const [, amount, unit = 's'] = /^([\d.]+)([smhd])?$/.exec(String(duration)) ?? []
  const seconds = Math.ceil(Number(amount) * (SECONDS_PER_UNIT[unit] ?? 1))
  if (seconds > 0) return { seconds, signal }
  throw new TurnlineError(
    'bad_request',
    'expiresIn must be seconds or a duration such as "15m", "1h" or "1d".',
  )
}
