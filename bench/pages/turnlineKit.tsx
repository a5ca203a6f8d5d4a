import { createRoot } from 'react-dom/client'
import { Chat, type MarkdownOptions, TurnlineProvider } from 'turnline'
import { aex } from 'turnline/aex'
import { localRecord, type SessionLink, type Transport } from 'turnline/core'
import 'turnline/styles.css'
import { enter } from './harness.ts'

/** aex envelopes in through a transport, and out through `<Chat>`. */
export function enterTurnline(markdown: MarkdownOptions) {
  const query = new URLSearchParams(location.search)
  const sessionIds = Array.from({ length: Number(query.get('sessions') ?? 1) }, (_, index) => `s${index}`)
  const links: SessionLink[] = []
  const send = (...records: unknown[]) => links.forEach((link) => link.append(records))
  let [sequence, turn, liveSequence, answer] = [0, 0, 0, '']

  const stored = (type: string, data: object) => {
    const time = new Date(1.8e12 + ++sequence * 1000).toISOString()
    return {
      specversion: '1.0',
      id: `s:${sequence}`,
      source: 'agent',
      subject: 's',
      runId: `r${turn}`,
      time,
      sequence,
      type,
      data,
    }
  }
  const ask = (text: string) => [
    localRecord('prompt', { text, turn: ++turn }),
    stored('RUN_STARTED', { turnSeq: turn }),
  ]
  const reply = (text: string) => [
    stored('TEXT_MESSAGE_CONTENT', { text, messageId: `m${turn}` }),
    stored('RUN_FINISHED', {
      outcome: 'succeeded',
      costUsd: 0.01,
      providerUsage: [{ inputTokens: 900, outputTokens: 90 }],
    }),
  ]
  const call = (index: number, content: string) => [
    stored('TOOL_CALL_START', { id: `c${index}`, name: 'read', arguments: { path: `src/part${index}.ts` } }),
    stored('TOOL_CALL_RESULT', { id: `c${index}`, content }),
  ]

  function pushText(text: string) {
    answer += text
    const data = { text, messageId: `m${turn}`, delta: true }
    send({
      specversion: '1.0',
      id: `s:live:${liveSequence}`,
      runId: `r${turn}`,
      liveSequence: liveSequence++,
      type: 'TEXT_MESSAGE_CONTENT',
      data,
    })
  }

  Object.assign(window, { addCall: (content: string) => send(...call(sequence, content)) })
  enter({
    prepare(messages) {
      const records = JSON.parse(
        JSON.stringify(messages.flatMap(({ role, text }) => (role === 'user' ? ask(text) : reply(text)))),
      )
      const transport: Transport = {
        dialect: aex,
        connect(link) {
          links.push(link)
          link.append(records)
          link.setState('live')
          return { async send() {}, async cancel() {} }
        },
      }
      return (root) =>
        createRoot(root).render(
          <TurnlineProvider transport={transport}>
            <div
              style={{
                display: 'grid',
                gridAutoFlow: 'column',
                gridAutoColumns: 'minmax(0, 1fr)',
                height: '100%',
              }}
            >
              {sessionIds.map((id) => (
                <Chat key={id} sessionId={id} markdown={markdown} />
              ))}
            </div>
          </TurnlineProvider>,
        )
    },
    begin: () => send(...ask('Go on')),
    push: query.has('tools') ? (token) => send(...call(sequence, token)) : pushText,
    end: () => send(...reply(answer)),
  })
}
