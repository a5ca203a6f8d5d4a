import Markdown from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { enterRenderer } from './textOnly.tsx'

const plugins = [remarkGfm]

enterRenderer((text) => <Markdown remarkPlugins={plugins}>{text}</Markdown>)
