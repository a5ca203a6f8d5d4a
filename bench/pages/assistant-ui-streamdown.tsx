import { StreamdownTextPrimitive } from '@assistant-ui/react-streamdown'
import { memo } from 'react'
import { enterAssistantUi } from './assistantUi.tsx'
import './tailwind.css'

enterAssistantUi(memo(() => <StreamdownTextPrimitive smooth={false} />))
