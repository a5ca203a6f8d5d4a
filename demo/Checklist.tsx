import type { DataRendererProps } from 'turnline'

/** Renders the agent's `checklist`: a `data-*` part on the AI SDK, an activity on AG-UI. */
export function Checklist({ value }: DataRendererProps<{ title: string; items: string[]; done: number }>) {
  const { title, items, done } = value
  return (
    <div className="checklist">
      <p>
        <strong>{title}</strong> {done} of {items.length}
      </p>
      <ul>
        {items.map((item, index) => (
          <li key={item} data-done={index < done}>
            {item}
          </li>
        ))}
      </ul>
    </div>
  )
}
