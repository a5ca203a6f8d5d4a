'use client'
import type { ReactElement, SyntheticEvent } from 'react'
import type { Answer } from '../../core/session/transport.ts'
import type { Question } from '../../core/timeline/timeline.ts'
import { asCount, asFields, asList, asText, isObject, toText } from '../../util/fields.ts'
import { parseJson } from '../../util/json.ts'
import type { Wording } from '../labels/useLabels.ts'
import { Button } from '../shared/Button.tsx'
import { Icon } from '../shared/Icon.tsx'
import { Approval } from './Approval.tsx'
import { useAnswering } from './useAnswering.ts'

interface QuestionFormProps {
  readonly question: Question
  readonly onRespond?: (answer: Answer) => unknown
  readonly labels: Wording
}

interface Field {
  readonly name: string
  readonly required: boolean
  readonly schema: Readonly<Record<string, unknown>>
}

/** What the agent asks, with a field for each property of its schema, or else approve and deny. */
export function QuestionForm({
  question: { id: toolCallId, message, schema },
  onRespond,
  labels,
}: QuestionFormProps): ReactElement {
  const { sending, respond } = useAnswering(onRespond)
  const { properties, required } = asFields(schema)
  const fields: Field[] = isObject(properties)
    ? Object.entries(properties).map(([name, fieldSchema]) => ({
        name,
        schema: asFields(fieldSchema),
        required: asList(required).includes(name),
      }))
    : [{ name: labels.answer, schema: asFields(schema), required: true }]

  function submit(event: SyntheticEvent<HTMLFormElement>): void {
    event.preventDefault()
    // Each input is named by its index, since a property's own name may be empty or shadow one of the form's.
    const form = new FormData(event.currentTarget)
    const values = fields.map(
      (field, index) => [field.name, valueOf(field, asText(form.get(String(index))))] as const,
    )
    respond({ toolCallId, data: isObject(properties) ? Object.fromEntries(values) : values[0]?.[1] })
  }

  return (
    <form className="tl-end-status" data-boxed onSubmit={submit}>
      <div className="tl-note">
        <Icon name="paused" />
        <bdi>{message ?? labels.outcome['awaiting-approval']}</bdi>
      </div>
      {onRespond && schema === undefined && (
        <Approval
          toolCallId={toolCallId}
          onRespond={onRespond}
          labels={{ approve: labels.approve, deny: labels.deny }}
        />
      )}
      {onRespond && schema !== undefined && (
        <>
          <div className="tl-question-fields">
            {fields.map((field, index) => (
              <label key={field.name}>
                {asText(field.schema.title) ?? asText(field.schema.description) ?? field.name}
                <Input {...field} name={String(index)} />
              </label>
            ))}
          </div>
          <div className="tl-buttons">
            <Button aria-disabled={sending} onClick={() => respond({ toolCallId, approved: false })}>
              {labels.decline}
            </Button>
            <Button aria-disabled={sending} variant="primary" type="submit">
              {labels.answer}
            </Button>
          </div>
        </>
      )}
    </form>
  )
}

function Input({ name, required, schema: { type, enum: options, maxLength } }: Field) {
  if (type === 'boolean') return <input type="checkbox" name={name} />
  if (Array.isArray(options))
    return (
      <select className="tl-input" {...{ name, required }}>
        <option />
        {options.map((option, index) => (
          <option key={index} value={index}>
            {toText(option)}
          </option>
        ))}
      </select>
    )
  const numeric = (type === 'number' || type === 'integer') && {
    type: 'number',
    step: type === 'number' ? 'any' : 1,
  }
  return (
    <input
      className="tl-input"
      dir="auto"
      autoComplete="off"
      maxLength={asCount(maxLength)}
      {...{ name, required }}
      {...numeric}
    />
  )
}

/** The value that a field's text stands for. The user types a list or an object as JSON. */
function valueOf({ schema: { type = 'string', enum: options } }: Field, text: string | undefined): unknown {
  if (type === 'boolean') return text !== undefined
  if (text === undefined) return undefined
  if (Array.isArray(options)) return options[Number(text)]
  if (type === 'number' || type === 'integer') return Number(text)
  return type === 'object' || type === 'array' ? (parseJson(text) ?? text) : text
}
