// npm install remark-math rehype-katex katex@0.16
// The stylesheet must be of the same KaTeX version as the one that rehype-katex uses.
import 'katex/dist/katex.min.css'
import rehypeKatex from 'rehype-katex'
import remarkMath from 'remark-math'
import { Chat, type ChatProps, type MarkdownOptions } from 'turnline'

const markdown: MarkdownOptions = {
  // A single dollar sign is usually a price, so tell the model to write all math between $$ and $$.
  remarkPlugins: [[remarkMath, { singleDollarTextMath: false }]],
  // A formula that is still arriving shows as its source, which should not flash red.
  rehypePlugins: [[rehypeKatex, { errorColor: 'currentColor' }]],
}

export const MathChat = (props: ChatProps) => (
  <>
    <style>{'.katex-display { overflow: auto hidden; padding-block: 4px }'}</style>
    <Chat {...props} markdown={markdown} />
  </>
)
