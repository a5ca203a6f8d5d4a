import { TurnlineError } from '../../../net/errors.ts'
import type { AexSessionConfig } from '../wire.ts'

const CANNOT_STREAM = new Set<unknown>(['gemini'])

/** The body of the request that opens a session. */
export function toOpenBody(config: AexSessionConfig): object {
  const { provider, apiKeys, idleTtl = '3m', runtimeSize, timeout, limits, webhook, ...submission } = config
  if (submission.outputMode === 'stream' && CANNOT_STREAM.has(provider)) {
    const message = `${provider} cannot stream. Choose another provider, or outputMode: 'buffered'.`
    throw new TurnlineError('invalid_submission', message, { details: { provider, outputMode: 'stream' } })
  }
  return {
    provider,
    submission: { tools: [], agentsMd: [], files: [], mcpServers: [], ...submission },
    retention: { idleTtl },
    secrets: apiKeys && { apiKeys },
    runtimeSize,
    timeout,
    limits,
    webhook,
  }
}
