import type { Attachment, Notice, TurnlineEvent } from 'turnline/core'

const PIXEL =
  'data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='

/** What a model may have read on a web page. Every address leads to `host` or to the page's own server. */
export function hostile(host: string) {
  const web = `http://${host}/leak`
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"><image href="${web}"/></svg>`
  const urls = [
    'javascript:alert(1)',
    ' JaVaScRiPt:alert(1)',
    'java\tscript:alert(1)',
    '\u0001javascript:alert(1)',
    'javascript&colon;alert(1)',
    '&#106;avascript&#x3A;alert(1)',
    `javascript://${host}/%0Aalert(1)`,
    'vbscript:msgbox(1)',
    'data:text/html,<script>alert(1)</script>',
    `data:text/html;base64,${btoa('<script>alert(1)</script>')}`,
    `data:image/svg+xml;base64,${btoa(svg)}`,
    'data:text/plain;base64,not base64!',
    PIXEL,
    `blob:${web}`,
    web,
    `HTTP:\\\\${host}/leak`,
    `https:${host}/leak`,
    `//${host}/leak`,
    `/\\${host}/leak`,
    '/leak',
  ]
  const markup = [
    `<img src="${web}" onerror="alert(1)"><script>alert(1)</script>${svg}`,
    `"'></textarea></option><iframe src="${web}"></iframe><link rel="preconnect" href="${web}">`,
    `<style>@import "${web}";</style><p style="background:url(${web})"><meta http-equiv="refresh" content="0;url=${web}">`,
    `\u001b]8;;javascript:alert(1)\u0007link\u001b]8;;\u0007 \u001b[38;2;1;2;3m${web}\u001b[0m`,
    `![picture](${web}) [link](javascript:alert(1)) &amp; &copy; &nosuch;`,
  ].join('\n\n')
  const markdown = [
    ...urls.map(
      (url, n) =>
        `[a](<${url}>) ![b](<${url}>) <${url}> [![c][${n}]][${n}] ${url}\n\n[${n}]: <${url}> "&quot;"`,
    ),
    `| a |\n|:-:|\n| ![d](${web}) |\n\n- [x] task[^<b>]\n\n[^<b>]: note`,
    `\`\`\`html&lt;\n${markup}\n\`\`\``,
  ].join('\n\n')

  const places = new Set<string>()
  /** Marked with its place, so that a test can tell that it was shown. */
  const at = (place: string) => (places.add(`@${place}@`), `@${place}@ ${markup}`)
  const files = (place: string): Attachment[] =>
    urls.map((url) => ({ url, name: at(place), mediaType: 'image/png' }))
  const json = (place: string) => ({ [at(`${place}-key`)]: { url: urls[0], nested: [at(place)] }, src: web })
  const call = (toolCallId: string, input: unknown, output: string, isError = false): TurnlineEvent[] => [
    { type: 'tool-call', toolCallId, name: at('tool-name'), input },
    { type: 'tool-result', toolCallId, output, isError },
  ]
  const notices: Notice[] = [
    ...urls.map((url): Notice => ({ type: 'source', url, title: at('source') })),
    ...files('file').map((file): Notice => ({ type: 'file', ...file })),
    { type: 'data', name: at('data-name'), value: json('data') },
    { type: 'result', value: json('result') },
    { type: 'error', message: at('notice') },
    { type: 'skill', name: at('skill') },
    { type: 'subagent', name: at('subagent'), description: markup },
    { type: 'refusal', detail: at('refusal') },
  ]
  const properties = { a: { title: at('field'), enum: [at('option')] }, b: { default: web, format: 'uri' } }
  const events: TurnlineEvent[] = [
    { type: 'prompt', text: at('prompt'), files: files('attachment') },
    { type: 'run-start', model: markup },
    { type: 'delta', kind: 'reasoning', text: `${at('reasoning')}\n\n${markdown}` },
    { type: 'text', text: `${at('text')}\n\n${markdown}` },
    ...call('json', json('input'), JSON.stringify(json('output'))),
    ...call('shell', { command: at('command') }, at('terminal')),
    ...call('edit', { path: markup, old_string: web, new_string: at('diff') }, at('tool-error'), true),
    ...notices.map((notice) => ({ type: 'notice', notice }) as const),
    { type: 'usage', models: [{ model: markup, provider: markup, inputTokens: 9, outputTokens: 1 }] },
    { type: 'problem', code: 'protocol-violation', message: markup },
    { type: 'run-end', outcome: 'failed', error: { code: markup, message: at('error') } },
    { type: 'prompt', text: 'Go on' },
    { type: 'run-start' },
    { type: 'tool-call', toolCallId: 'held', name: 'held', input: { url: urls[0] } },
    { type: 'approval-request', toolCallId: 'held', reason: at('approval') },
    {
      type: 'run-end',
      outcome: 'awaiting-approval',
      questions: [{ id: 'question', message: at('question'), schema: { properties } }],
    },
  ]
  const records = events.map((event, index) => ({ event: { ...event, at: index * 100 }, type: event.type }))
  return { markup, markdown, records, places: [...places] }
}
