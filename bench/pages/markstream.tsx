import MarkdownRender from 'markstream-react'
import 'markstream-react/index.css'
import { enterRenderer } from './textOnly.tsx'

enterRenderer((text, streaming) => (
  <MarkdownRender
    content={text}
    final={!streaming}
    renderCodeBlocksAsPre
    smoothStreaming={false}
    typewriter={false}
    fade={false}
    batchRendering={false}
    deferNodesUntilVisible={false}
    maxLiveNodes={0}
  />
))
