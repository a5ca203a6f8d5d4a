'use client'
import { type ReactElement, type SyntheticEvent, useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import type { Answer } from '../../core/session/transport.ts'
import type { Question } from '../../core/timeline/timeline.ts'
import type { Wording } from '../labels/useLabels.ts'
import { Button } from '../shared/Button.tsx'
import { Icon } from '../shared/Icon.tsx'
import { JsonTree } from '../viewers/JsonTree.tsx'
import { AnswerFields, readAnswer } from './AnswerFields.tsx'
import { useAnswering } from './useAnswering.ts'

interface QuestionFormProps {
  readonly question: Question
  readonly onRespond?: (answer: Answer) => unknown
  readonly labels: Wording
}

const TEXT = { type: 'string' }

/** What the agent asks, with a field for each property of its schema, or else approve and deny. */
export function QuestionForm({ question, onRespond, labels }: QuestionFormProps): ReactElement {
  const { id: toolCallId, message, details, acceptsText } = question
  const { sending, respond } = useAnswering(onRespond)
  const [isWriting, setWriting] = useState(false)
  const form = useRef<HTMLFormElement>(null)
  const schema = isWriting ? TEXT : question.schema
  // An agent may take any words for a yes, so words that it has not asked for are offered only as an approval.
  const wantsData = question.schema !== undefined
  const hasFields = schema !== undefined
  const heading = wantsData ? labels.answerNeeded : labels.outcome['awaiting-approval']

  function submit(event: SyntheticEvent<HTMLFormElement>): void {
    event.preventDefault()
    respond({ toolCallId, data: readAnswer(event.currentTarget, schema) })
  }

  function toggleWriting(): void {
    flushSync(() => setWriting(!isWriting))
    form.current?.querySelector('input')?.focus()
  }

  return (
    <form ref={form} className="tl-end-status tl-question" data-boxed onSubmit={submit}>
      <div className="tl-note">
        <Icon name="paused" />
        <bdi>{message ?? heading}</bdi>
      </div>
      {details !== undefined && <JsonTree className="tl-question-details" value={details} />}
      {onRespond && hasFields && (
        <AnswerFields schema={schema} label={wantsData ? labels.answer : labels.approvingAnswer} />
      )}
      {onRespond && (
        <div className="tl-buttons">
          {acceptsText && (
            <Button variant="quiet" onClick={toggleWriting}>
              {isWriting ? labels.back : labels.approveWithAnswer}
            </Button>
          )}
          <Button aria-disabled={sending} onClick={() => respond({ approved: false, toolCallId })}>
            {wantsData ? labels.decline : labels.deny}
          </Button>
          {hasFields ? (
            <Button aria-disabled={sending} variant="primary" type="submit">
              {wantsData ? labels.answer : labels.approve}
            </Button>
          ) : (
            <Button
              aria-disabled={sending}
              variant="primary"
              onClick={() => respond({ approved: true, toolCallId })}
            >
              {labels.approve}
            </Button>
          )}
        </div>
      )}
    </form>
  )
}
