import type { RecordObject } from '../../../core/log/record.ts'
import type { Notice } from '../../../core/timeline/timeline.ts'
import { asText, isObject, messageOf } from '../../../util/fields.ts'

/** The notice for a `CUSTOM` event, if it is one that a person should see. */
export function toNotice(name: string, value: unknown, fields: RecordObject): Notice | undefined {
  if (
    name === 'aex.skill_loaded' ||
    fields.kind === 'skill_loaded' ||
    fields.kind === 'skill_loaded_marker'
  ) {
    return { type: 'skill', name: asText(fields.name) ?? asText(fields.skillId) }
  }
  switch (name) {
    case 'aex.stream_error':
      return { type: 'error', message: messageOf(value) }
    case 'aex.file_uploaded':
      return { type: 'file', name: asText(fields.path) }
    case 'aex.result.decoded':
      return { type: 'result', value: 'value' in fields ? fields.value : value }
    case 'aex.result.refused':
      return { type: 'refusal', reason: asText(fields.reason), detail: asText(fields.detail) }
    default:
      return undefined
  }
}

/** A tool's `content` is any JSON. Text blocks are joined; anything else is shown as JSON. */
export function contentText(content: unknown): string {
  if (typeof content === 'string') return content
  if (content === null || content === undefined) return ''
  const texts = Array.isArray(content) ? content.map(blockText) : []
  if (!texts.some((text) => text !== undefined)) return JSON.stringify(content, null, 2)
  return texts.map((text, index) => text ?? JSON.stringify(Reflect.get(content, index))).join('\n')
}

function blockText(block: unknown): string | undefined {
  const text = isObject(block) ? block.text : block
  return typeof text === 'string' ? text : undefined
}
