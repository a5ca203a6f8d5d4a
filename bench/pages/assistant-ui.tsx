import { MarkdownTextPrimitive } from '@assistant-ui/react-markdown'
import { memo } from 'react'
import remarkGfm from 'remark-gfm'
import { enterAssistantUi } from './assistantUi.tsx'

const plugins = [remarkGfm]

enterAssistantUi(memo(() => <MarkdownTextPrimitive remarkPlugins={plugins} smooth={false} />))
