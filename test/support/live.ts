import { aexTransport, type AexTransportOptions, createApi } from 'turnline/aex'
import { createSessionStore, type Transport } from 'turnline/core'
import { type LocalServerOptions, startLocalServer } from 'turnline/testing/server'
import { onTestFinished } from 'vitest'
import { openBody } from './openBody.ts'
import { chips, lines, outcomes } from './records.ts'

export const quickRetry = { baseDelayMs: 5, maxDelayMs: 40 }

export async function serve(options: LocalServerOptions = {}) {
  const server = await startLocalServer({ instant: true, ...options })
  onTestFinished(() => server.close())
  return server
}

/** A subscribed store, as one browser tab would have. */
export function openTab(transport: Transport, sessionId: string) {
  const store = createSessionStore(transport, sessionId)
  onTestFinished(store.close)
  const leave = store.subscribe(() => {})
  const timeline = () => store.getState().timeline
  return {
    ...store,
    leave,
    timeline,
    lines: () => lines(timeline()),
    chips: () => chips(timeline()),
    outcomes: () => outcomes(timeline()),
    connection: () => store.getState().connection,
  }
}

export async function serveAex(options: LocalServerOptions = {}, client: Partial<AexTransportOptions> = {}) {
  const server = await serve(options)
  const body = openBody(options.generation)
  const settings = { baseUrl: server.url, apiKey: server.apiKey, retry: quickRetry, ...client }
  const transport = aexTransport({ openBody: body, settleIntervalMs: 10, pollIntervalMs: 10, ...settings })
  const api = createApi(settings)
  const { id } = await api.open(body)
  return { server, transport, api, id, tab: () => openTab(transport, id) }
}
