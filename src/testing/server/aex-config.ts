import * as v from 'valibot'
import type { Generation } from './options.ts'
import { ApiError, check } from './http.ts'

export interface SessionConfig {
  readonly provider: string
  readonly model: string
  readonly idleTtl: string
  readonly streams: boolean
  readonly gatedTools: readonly string[]
}

const Name = v.pipe(v.string(), v.nonEmpty())
const List = v.array(v.unknown())

const SUBMISSION = {
  model: Name,
  system: v.optional(v.string()),
  mcpServers: List,
  outputMode: v.optional(v.picklist(['buffered', 'stream'])),
  approvalGate: v.optional(v.object({ tools: v.array(Name) })),
  responseFormat: v.optional(v.unknown()),
  metadata: v.optional(v.object({})),
}

const SETTINGS = {
  retention: v.object({ idleTtl: Name }),
  runtimeSize: v.optional(Name),
  timeout: v.optional(v.union([Name, v.number()])),
  limits: v.optional(v.object({ maxSpendUsd: v.optional(v.number()), maxTurns: v.optional(v.number()) })),
  webhook: v.optional(v.object({ url: Name })),
}

const RunOpenBody = v.strictObject({
  submission: v.strictObject({
    ...SUBMISSION,
    assets: v.object({}),
    builtinTools: v.union([v.picklist(['default', 'none']), v.array(Name)]),
  }),
  ...SETTINGS,
})

const ParkOpenBody = v.strictObject({
  submission: v.strictObject({
    ...SUBMISSION,
    tools: List,
    agentsMd: List,
    files: List,
    includeBuiltinTools: v.optional(v.boolean()),
  }),
  ...SETTINGS,
  provider: Name,
  secrets: v.optional(v.object({ apiKeys: v.optional(v.record(v.string(), v.string())) })),
})

const SendBody = v.strictObject({
  input: v.union([Name, v.pipe(v.array(Name), v.nonEmpty())]),
  metadata: v.optional(v.object({})),
})

export function readOpenBody(body: unknown, generation: Generation): SessionConfig {
  const park = generation === 'run-terminal' ? undefined : check(ParkOpenBody, body, 'invalid_submission')
  const { submission, retention } = park ?? check(RunOpenBody, body, 'invalid_submission')
  const { model, outputMode, approvalGate } = submission
  const provider = park?.provider ?? (model.includes('gemini') ? 'gemini' : 'anthropic')
  if (outputMode === 'stream' && provider === 'gemini') {
    throw new ApiError(400, 'invalid_submission', 'gemini cannot stream. Use outputMode "buffered".')
  }
  if (park && !park.secrets?.apiKeys?.[provider]) {
    throw new ApiError(400, 'missing_provider_key', `secrets.apiKeys has no key for ${provider}.`)
  }
  const gatedTools = approvalGate?.tools ?? []
  return { provider, model, idleTtl: retention.idleTtl, streams: outputMode === 'stream', gatedTools }
}

export function readPrompt(body: unknown): string {
  return [check(SendBody, body).input].flat().join('\n')
}
