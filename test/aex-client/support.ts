import { type AexApiOptions, createAex } from 'turnline/aex'
import { type LocalServerOptions, say } from 'turnline/testing/server'
import { quickRetry, serve } from '../support/live.ts'

export const generations = ['park', 'park-renamed', 'run-terminal'] as const

export async function connect(options: LocalServerOptions = {}, client: Partial<AexApiOptions> = {}) {
  const server = await serve({ agent: (prompt) => [say(`Re: ${prompt}`)], ...options })
  const aex = createAex({
    baseUrl: server.url,
    apiKey: server.apiKey,
    retry: quickRetry,
    ...client,
  })
  const provider =
    options.generation === 'run-terminal'
      ? {}
      : { provider: 'anthropic', apiKeys: { anthropic: 'provider-key' } }
  const config = { model: 'scripted', outputMode: 'stream', ...provider } as const
  return { server, aex, config, session: await aex.openSession(config) }
}

export async function collect<T>(source: AsyncIterable<T>) {
  const all: T[] = []
  for await (const each of source) all.push(each)
  return all
}
