import { defaultLabels, type Labels } from '../components/labels/labels.ts'
import { download } from '../components/shared/links.ts'
import type { Item, Timeline } from '../core/timeline/timeline.ts'
import { defaultInspectorLabels, type InspectorLabels } from './labels.ts'

/** `readLog` opens it to the same timeline. */
export function toJsonLines(records: readonly unknown[]): string {
  return records.map((record) => `${JSON.stringify(record)}\n`).join('')
}

/** The conversation as a document. Only the agent's text is Markdown: all else is fenced, so that it stays text. */
export function toMarkdown(
  { items, turns }: Timeline,
  labels: Labels = defaultLabels,
  own: InspectorLabels = defaultInspectorLabels,
): string {
  function describe(item: Item): string {
    if (item.kind === 'user') return `**${own.user}**\n\n${fence(item.text)}`
    if (item.kind === 'notice')
      return `**${labels.notice[item.notice.type]}**\n\n${fence(JSON.stringify(item.notice, null, 2), 'json')}`
    if (item.kind !== 'tool')
      return `**${item.kind === 'text' ? own.agent : labels.thought(undefined)}**\n\n${closeFence(item.text)}`
    const call = fence(`${item.name} ${JSON.stringify(item.input, null, 2) ?? ''}`)
    return [`**${own.tool}: ${labels.toolStatus[item.status]}**`, call, item.output && fence(item.output)]
      .filter(Boolean)
      .join('\n\n')
  }

  const parts: string[] = []
  let next = 0
  for (const { id, number, outcome, error } of turns) {
    parts.push(`## ${own.turnNumber(String(number))}: ${own.outcomes[outcome]}`)
    for (let item; (item = items[next]) && item.turnId === id; next++) parts.push(describe(item))
    if (error?.code || error?.message)
      parts.push(`**${labels.error}**\n\n${fence([error.code, error.message].filter(Boolean).join(': '))}`)
  }
  return `${parts.join('\n\n')}\n`
}

function fence(text: string, language = ''): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const ticks = '`'.repeat(longest + 1)
  return `${ticks}${language}\n${text}\n${ticks}`
}

/** An answer that was cut off inside a code block would swallow what follows it. */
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
