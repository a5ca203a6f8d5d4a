import { defaultLabels, type Labels } from '../components/labels/labels.ts'
import { download } from '../components/shared/links.ts'
import type { Item, Timeline } from '../core/timeline/timeline.ts'
import { defaultInspectorLabels, type InspectorLabels } from './labels.ts'

/** The records as JSON Lines, which `readLog` reads back to the same timeline. */
export function toJsonLines(records: readonly unknown[]): string {
  return records.map((record) => `${JSON.stringify(record)}\n`).join('')
}

/** The conversation as a document. Only the agent's text is Markdown: all else is fenced, so that it stays text. */
export function toMarkdown(
  { items, turns }: Timeline,
  labels: Labels = defaultLabels,
  inspectorLabels: InspectorLabels = defaultInspectorLabels,
): string {
  function describe(item: Item): string {
    switch (item.kind) {
      case 'user':
        return titled(inspectorLabels.user, fence(item.text))
      case 'text':
        return titled(inspectorLabels.agent, closeFence(item.text))
      case 'reasoning':
        return titled(labels.thought(undefined), closeFence(item.text))
      case 'notice':
        return titled(labels.notice[item.notice.type], fence(JSON.stringify(item.notice, null, 2), 'json'))
      case 'tool': {
        const call = fence(`${item.name} ${JSON.stringify(item.input, null, 2) ?? ''}`)
        const body = item.output ? `${call}\n\n${fence(item.output)}` : call
        return titled(`${inspectorLabels.tool}: ${labels.toolStatus[item.status]}`, body)
      }
    }
  }

  const parts: string[] = []
  let next = 0
  for (const { id, number, outcome, error } of turns) {
    parts.push(`## ${inspectorLabels.turnNumber(String(number))}: ${inspectorLabels.outcomes[outcome]}`)
    for (let item = items[next]; item?.turnId === id; item = items[next]) {
      parts.push(describe(item))
      next += 1
    }
    const failure = [error?.code, error?.message].filter(Boolean).join(': ')
    if (failure) parts.push(titled(labels.error, fence(failure)))
  }
  return `${parts.join('\n\n')}\n`
}

function titled(title: string, body: string): string {
  return `**${title}**\n\n${body}`
}

/** A code block whose fence is longer than any run of backticks in the text. */
function fence(text: string, language = ''): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const ticks = '`'.repeat(longest + 1)
  return `${ticks}${language}\n${text}\n${ticks}`
}

/** Closes the code block in which an answer was cut off, or it would swallow the rest of the document. */
function closeFence(text: string): string {
  let open: string | undefined
  for (const [, run = '', rest] of text.matchAll(/^ {0,3}(`{3,}|~{3,})(.*)$/gm)) {
    if (!open) open = run
    else if (run.startsWith(open) && !rest?.trim()) open = undefined
  }
  return open ? `${text}\n${open}` : text
}

export function saveAs(name: string, extension: string, text: string): void {
  download(`${name.replace(/[^\w-]+/g, '-').slice(0, 100)}.${extension}`, text)
}
