import { buildTimeline, localRecord } from 'turnline/core'
import { nah } from 'turnline/nah'
import { startNahRun } from 'turnline/testing'

/** The timeline of one turn of the scripted agent. */
export async function answerTo(prompt: string) {
  const records: unknown[] = [localRecord('prompt', { text: prompt })]
  for await (const event of startNahRun({ prompt, instant: true }).events) records.push(event)
  return buildTimeline(records, nah)
}
