// What a run has stopped to ask, whichever way its integration says so.
import type { RecordObject } from '../../../core/log/record.ts'
import { asFields, asList, asText, isObject } from '../../../util/fields.ts'
import { parseJson } from '../../../util/json.ts'

/**
 * Who asks, which decides what the answers mean. `unspecified` has paused outside the protocol, as CrewAI does, and has
 * not said how it reads a `resume`. `standard` is any other agent, which is taken at the protocol's word.
 */
export type Asker = 'langgraph' | 'mastra' | 'unspecified' | 'standard'

export interface Pause {
  readonly id: string
  readonly asker: Asker
  /** AG-UI's `Interrupt`. A pause that was only announced is put in the same form. */
  readonly interrupt: RecordObject
  /** What the agent's own code passed when it paused. */
  readonly value?: unknown
}

/** Stands in the log for an erased run that was the server's last. Its value is the ids of the interrupts to cancel. */
export const ERASED_RUN = 'turnline.erased-run'

const ANNOUNCEMENT = 'on_interrupt'

/** LangGraph and CrewAI announce a pause in this event, and by default then finish as if the run had succeeded. */
export function isAnnouncement({ type, name }: RecordObject): boolean {
  return type === 'CUSTOM' && name === ANNOUNCEMENT
}

/** The pauses of a run with these announcements. `ending` is absent if the run was cut off. */
export function pausesOf(announcements: readonly RecordObject[], ending: RecordObject = {}): Pause[] {
  const { type, interrupts } = asFields(ending.outcome)
  if (ending.type === 'RUN_ERROR' || type === 'cancelled') return []
  const announced = announcements.map(readAnnouncement)
  const listed = type === 'interrupt' ? asList(interrupts).filter(isObject) : []
  const pauses = listed.length
    ? listed.flatMap((interrupt) => readInterrupt(interrupt, announced))
    : announced
  return [...new Map(pauses.map((pause) => [pause.id, pause])).values()]
}

/** Whether the server gave the pause no id, and so cannot match a `resume` entry with it. */
export function hasMadeUpId({ id }: Pause): boolean {
  return id.startsWith(`${ANNOUNCEMENT}-`)
}

function readAnnouncement(event: RecordObject, index: number): Pause {
  // LangGraph's own interrupt comes along, and is all that tells it from the others.
  const raw = asFields(event.rawEvent)
  const isLangGraph = typeof raw.id === 'string' && 'value' in raw
  const value = isLangGraph ? raw.value : decode(event.value)
  const fields = asFields(value)
  const id = asText(isLangGraph ? raw.id : fields.id) ?? `${ANNOUNCEMENT}-${index}`
  const interrupt = {
    id,
    reason: asText(fields.reason) ?? ANNOUNCEMENT,
    message: asText(value) ?? asText(fields.message),
    toolCallId: fields.toolCallId ?? fields.tool_call_id,
    responseSchema: fields.responseSchema ?? fields.response_schema ?? raw.response_schema,
    expiresAt: fields.expiresAt ?? fields.expires_at,
    metadata: isLangGraph ? { langgraph: { raw: value } } : { value },
  }
  return { id, asker: isLangGraph ? 'langgraph' : 'unspecified', interrupt, value }
}

/** An announcement's value is the JSON of what the agent passed, unless that was text. */
function decode(value: unknown): unknown {
  const parsed = typeof value === 'string' ? parseJson(value) : undefined
  return typeof parsed === 'object' && parsed ? parsed : value
}

function readInterrupt(interrupt: RecordObject, announced: readonly Pause[]): Pause[] {
  const id = asText(interrupt.id)
  if (!id) return []
  const { langgraph, mastra } = asFields(interrupt.metadata)
  const twin = announced.find((pause) => pause.id === id)
  const value = asFields(langgraph).raw ?? asFields(mastra).suspendPayload ?? twin?.value
  const responseSchema = interrupt.responseSchema ?? twin?.interrupt.responseSchema
  const asker = askerOf(interrupt) ?? announced[0]?.asker ?? 'standard'
  return [{ id, asker, value, interrupt: responseSchema ? { ...interrupt, responseSchema } : interrupt }]
}

/** An integration signs an interrupt with a key in its metadata, or with a prefix to its reason. */
function askerOf({ metadata, reason }: RecordObject): Asker | undefined {
  const names = [...Object.keys(asFields(metadata)), asText(reason)?.split(':')[0]]
  if (names.includes('langgraph')) return 'langgraph'
  if (names.includes('mastra')) return 'mastra'
  return names.includes('crewai') ? 'unspecified' : undefined
}

/** What the interrupt's schema asks for: a bare boolean, an object whose `approved` is enough, or other data. */
export function shapeOfAnswer({ interrupt }: Pause): 'boolean' | 'approved' | 'data' | undefined {
  if (!isObject(interrupt.responseSchema)) return undefined
  const { type = 'object', properties, required, enum: options } = interrupt.responseSchema
  if (type === 'boolean') return 'boolean'
  if (type !== 'object' || options) return 'data'
  const fields = Object.keys(asFields(properties))
  if (!fields.length) return undefined
  const needsMore = asList(required).some((field) => field !== 'approved')
  return fields.includes('approved') && !needsMore ? 'approved' : 'data'
}
