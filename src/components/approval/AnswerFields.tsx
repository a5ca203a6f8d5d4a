import type { ReactElement } from 'react'
import { asCount, asFields, asList, asText, isObject, toText } from '../../util/fields.ts'
import { parseJson } from '../../util/json.ts'

interface Field {
  readonly name: string
  readonly required: boolean
  readonly schema: Readonly<Record<string, unknown>>
}

interface AnswerFieldsProps {
  readonly schema: unknown
  /** Labels the one field of a schema that has no properties. */
  readonly label: string
}

/** A field for each property of a JSON Schema. */
export function AnswerFields({ schema, label }: AnswerFieldsProps): ReactElement {
  // Each input is named by its index, since a property's own name may be empty or shadow one of the form's.
  return (
    <div className="tl-question-fields">
      {fieldsOf(schema, label).map((field, index) => (
        <label key={field.name}>
          {asText(field.schema.title) ?? asText(field.schema.description) ?? field.name}
          <Input {...field} name={String(index)} />
        </label>
      ))}
    </div>
  )
}

/** The data that those fields hold. */
export function readAnswer(form: HTMLFormElement, schema: unknown): unknown {
  const entered = new FormData(form)
  const values = fieldsOf(schema, '').map(
    (field, index) => [field.name, valueOf(field, asText(entered.get(String(index))))] as const,
  )
  return isObject(asFields(schema).properties) ? Object.fromEntries(values) : values[0]?.[1]
}

function fieldsOf(schema: unknown, label: string): Field[] {
  const { properties, required } = asFields(schema)
  if (!isObject(properties)) return [{ name: label, schema: asFields(schema), required: true }]
  return Object.entries(properties).map(([name, fieldSchema]) => ({
    name,
    schema: asFields(fieldSchema),
    required: asList(required).includes(name),
  }))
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
