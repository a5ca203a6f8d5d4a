import { useDraft, useSessionEvents, useTurn } from 'turnline'
import type { Item } from 'turnline/core'

const css = `
.console { display: grid; grid-template-rows: 1fr auto; gap: 16px; box-sizing: border-box; height: 100%;
  max-width: 46rem; margin: auto; padding: 16px; font: 13px/20px ui-monospace, Menlo, monospace }
/* A reversed column keeps its end in view as it grows. */
.console [role=log] { display: flex; flex-direction: column-reverse; overflow: auto }
.console [role=log] > div { margin-bottom: auto }
.console p { margin: 0 0 12px; white-space: pre-wrap; overflow-wrap: anywhere }
.console .tool { padding-inline-start: 12px; border-inline-start: 2px solid #8886 }
.console ::placeholder { color: inherit; opacity: 0.7 }
.console form { display: flex; flex-wrap: wrap; gap: 8px }
.console input { flex: 1 1 8rem; min-width: 0 }
.console :is(input, button) { padding: 6px 12px; border: 1px solid #888; background: none; color: inherit; font: inherit }`

function Row({ item }: { item: Item }) {
  if (item.kind === 'user')
    return (
      <p>
        <b>&gt; {item.text}</b>
      </p>
    )
  if (item.kind === 'text') return <p>{item.text}</p>
  if (item.kind !== 'tool') return null
  return <p className="tool">{`${item.name} [${item.status}]\n${JSON.stringify(item.input)}`}</p>
}

/** No component or stylesheet of the kit's: only a `<TurnlineProvider>` above it. */
export function Console({ sessionId }: { sessionId: string }) {
  const { timeline, connection } = useSessionEvents(sessionId)
  const turn = useTurn(sessionId)
  const [draft, setDraft] = useDraft(sessionId)
  const outcome = timeline.turns.at(-1)?.outcome
  return (
    <div className="console">
      <style>{css}</style>
      <div role="log" aria-label="Conversation" aria-busy={turn.status === 'running'} tabIndex={0}>
        <div>
          {timeline.items.map((item) => (
            <Row key={item.id} item={item} />
          ))}
          {timeline.pending.map(({ id, text, phase }) => (
            <p key={id}>{`> ${text} [${phase}]`}</p>
          ))}
          <p role="status">
            [{turn.error?.message ?? (connection === 'live' ? (outcome ?? 'ready') : connection)}]
          </p>
        </div>
      </div>
      <form
        onSubmit={(event) => {
          event.preventDefault()
          if (draft.trim()) turn.send(draft)
          setDraft('')
        }}
      >
        <input
          aria-label="Message"
          placeholder="Message"
          value={draft}
          onChange={({ target }) => setDraft(target.value)}
        />
        <button>Send</button>
        {turn.status === 'running' && (
          <button type="button" onClick={() => void turn.cancel()}>
            Stop
          </button>
        )}
        {turn.status === 'awaiting-approval' && (
          <>
            <button type="button" onClick={() => void turn.respond({ approved: true })}>
              Approve
            </button>
            <button type="button" onClick={() => void turn.respond({ approved: false })}>
              Deny
            </button>
          </>
        )}
      </form>
    </div>
  )
}
