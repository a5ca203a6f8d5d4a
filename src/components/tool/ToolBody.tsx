'use client'
import { type ReactElement, type ReactNode, useMemo } from 'react'
import type { ToolItem } from '../../core/timeline/timeline.ts'
import { CopyButton } from '../../markdown/CopyButton.tsx'
import { isObject } from '../../util/fields.ts'
import { parseJson } from '../../util/json.ts'
import { useLabels } from '../labels/useLabels.ts'
import { Diff, readEdits } from '../viewers/Diff.tsx'
import { JsonTree } from '../viewers/JsonTree.tsx'
import { Terminal } from '../viewers/Terminal.tsx'

/** Parsing more than this would hold up the page, so it is shown as text. */
const LARGEST_JSON = 500_000

/** A call's input and output, each in the form that suits it. */
export function ToolBody({ call: { id, input, output, status } }: { readonly call: ToolItem }): ReactElement {
  const labels = useLabels()
  const json = useMemo(
    () => output && output.length < LARGEST_JSON && /^\s*[[{]/.test(output) && readExactJson(output),
    [output],
  )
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

export function Section({
  title,
  getText,
  children,
}: {
  title: string
  getText: () => string
  children: ReactNode
}): ReactElement {
  return (
    <div className="tl-section">
      <div className="tl-section-head">
        {title}
        <CopyButton getText={getText} labels={useLabels().markdown} />
      </div>
      {children}
    </div>
  )
}

function commandOf(input: unknown): string | undefined {
  return isObject(input) && typeof input.command === 'string' && Object.keys(input).length === 1
    ? input.command
    : undefined
}

/** A number as long as a 64-bit id would come back with other digits. */
function readExactJson(text: string): unknown {
  return /[:[,]\s*-?\d{16}/.test(text) ? undefined : parseJson(text)
}
