// Opening a session. Each generation refuses the others' bodies, and nothing says beforehand which one is served.
import { toTurnlineError, TurnlineError } from '../../../net/errors.ts'
import { randomId } from '../../../util/id.ts'
import type { AexSessionConfig, AexSessionRecord, AexSubmission } from '../wire.ts'
import type { AexApi, Idempotent } from './api.ts'

const CANNOT_STREAM = new Set<unknown>(['gemini'])
const REFUSALS_OF_BODY = new Set(['invalid_submission', 'bad_request'])

/** Tries each body that can express the configuration. A refused one has opened nothing. */
export async function openWithConfig(
  api: AexApi,
  config: AexSessionConfig,
  { idempotencyKey = randomId(), signal }: Idempotent = {},
): Promise<AexSessionRecord> {
  const refusals: TurnlineError[] = []
  for (const [index, body] of toOpenBodies(config).entries()) {
    try {
      // One key with two bodies would be a conflict.
      return await api.open(body, {
        idempotencyKey: index ? `${idempotencyKey}:${index}` : idempotencyKey,
        signal,
      })
    } catch (error) {
      const failure = toTurnlineError(error)
      if (failure.status !== 400 || !REFUSALS_OF_BODY.has(failure.code)) throw error
      refusals.push(failure)
    }
  }
  throw joinRefusals(refusals)
}

/** The likeliest body comes first. Only the late run-terminal generation does without a provider. */
function toOpenBodies(config: AexSessionConfig): object[] {
  const { provider, apiKeys, idleTtl = '3m', runtimeSize, timeout, limits, webhook, ...submission } = config
  if (submission.outputMode === 'stream' && CANNOT_STREAM.has(provider)) {
    const message = `${provider} cannot stream. Choose another provider, or outputMode: 'buffered'.`
    throw new TurnlineError('invalid_submission', message, { details: { provider, outputMode: 'stream' } })
  }
  const settings = { retention: { idleTtl }, runtimeSize, timeout, limits, webhook }
  const credentials = { provider, secrets: apiKeys && { apiKeys } }
  const park = { ...credentials, submission: toParkSubmission(submission), ...settings }
  const lateRun = { submission: toRunSubmission(submission), ...settings }
  const earlyRun = { ...credentials, ...lateRun }
  const bodies = provider ? [park, earlyRun, lateRun] : [lateRun, park]
  return bodies.filter((body) => body.submission)
}

/** `undefined` if it would leave out something that was asked for. */
function toParkSubmission({ assets, builtinTools, ...rest }: AexSubmission): object | undefined {
  if (Object.keys(assets ?? {}).length || Array.isArray(builtinTools)) return undefined
  const includeBuiltinTools = builtinTools ? builtinTools === 'default' : rest.includeBuiltinTools
  return { tools: [], agentsMd: [], files: [], mcpServers: [], ...rest, includeBuiltinTools }
}

/** `undefined` if it would leave out something that was asked for. How `assets` holds these lists is not known. */
function toRunSubmission(submission: AexSubmission): object | undefined {
  const { tools, agentsMd, files, includeBuiltinTools, assets = {}, builtinTools, ...rest } = submission
  if (tools?.length || agentsMd?.length || files?.length) return undefined
  const fromFlag = includeBuiltinTools === false ? 'none' : 'default'
  return { mcpServers: [], ...rest, assets, builtinTools: builtinTools ?? fromFlag }
}

/** Only one refusal is about the configuration itself, and it cannot be told from those about the body's shape. */
function joinRefusals(refusals: readonly TurnlineError[]): TurnlineError {
  const [first] = refusals
  if (!first) {
    const message =
      'No generation takes `assets` or a list of `builtinTools` with `tools`, `agentsMd` or `files`.'
    return new TurnlineError('invalid_submission', message)
  }
  const { code, status, requestId, details } = first
  const messages = new Set(refusals.map(({ message }) => message))
  return new TurnlineError(code, [...messages].join('\nIn another generation’s form: '), {
    status,
    requestId,
    details,
  })
}
