import { IncremarkContent } from '@incremark/react'
import '@incremark/theme/styles.css'
import { enterRenderer } from './textOnly.tsx'

const options = { gfm: true, math: false, htmlTree: false, containers: false }
const components = {
  code: ({ node }: { node: { value: string } }) => (
    <pre>
      <code>{node.value}</code>
    </pre>
  ),
}

enterRenderer((text, streaming) => (
  <IncremarkContent
    content={text}
    isFinished={!streaming}
    incremarkOptions={options}
    components={components}
  />
))
