'use client'
import { type ReactElement, useMemo } from 'react'
import type { ToolItem } from '../../core/timeline/timeline.ts'
import { isObject } from '../../util/fields.ts'
import { parseJson } from '../../util/json.ts'
import { useLabels } from '../labels/useLabels.ts'
import { Section } from '../shared/Section.tsx'
import { Diff } from '../viewers/Diff.tsx'
import { JsonTree } from '../viewers/JsonTree.tsx'
import { Terminal } from '../viewers/Terminal.tsx'
import { readEdits } from './edits.ts'

/** Parsing a longer output would freeze the page, so it is shown as text. */
const MAX_JSON_LENGTH = 500_000

/** A call's input and output, each in the form that suits it. */
export function ToolBody({ call: { id, input, output, status } }: { readonly call: ToolItem }): ReactElement {
  const labels = useLabels()
  const json = useMemo(() => readJson(output ?? ''), [output])
  return (
    <>
      {input !== undefined && (
        <Section title={labels.input} getText={() => commandOf(input) ?? JSON.stringify(input, null, 2)}>
          <Input id={id} input={input} />
        </Section>
      )}
      {output !== undefined && (
        <Section title={status === 'failed' ? labels.error : labels.output} getText={() => output}>
          {json ? (
            <JsonTree value={json} />
          ) : (
            <Terminal stateKey={`${id}:output`} text={output || labels.noOutput} />
          )}
        </Section>
      )}
    </>
  )
}

function Input({ id, input }: { id: string; input: unknown }) {
  const { edits, rest } = useMemo(() => readEdits(input), [input])
  const command = commandOf(input)
  if (command) return <Terminal stateKey={`${id}:input`} text={command} literal />
  return (
    <>
      {rest !== undefined && <JsonTree value={rest} />}
      {edits.map((edit, index) => (
        <Diff key={index} {...edit} />
      ))}
    </>
  )
}

/** The command, when it is all that the input holds. */
function commandOf(input: unknown): string | undefined {
  return isObject(input) && typeof input.command === 'string' && Object.keys(input).length === 1
    ? input.command
    : undefined
}

/** The object or list that an output holds, if it can be shown as a tree with no loss. */
function readJson(output: string): unknown {
  if (output.length >= MAX_JSON_LENGTH || !/^\s*[[{]/.test(output)) return undefined
  // Parsing changes the last digits of a very long number, such as a 64-bit id.
  const hasLongNumber = /[:[,]\s*-?\d{16}/.test(output)
  return hasLongNumber ? undefined : parseJson(output)
}
