import { setTraceProcessors, setTracingDisabled } from '@openai/agents'
import { aisdk } from '@openai/agents-extensions/ai-sdk'
import { mockModel } from './ai-sdk/mockModel.ts'
import { testFramework } from './ai-sdk/suite.ts'
import { createRoute } from './recipes/openai-agents.ts'

setTracingDisabled(true)
setTraceProcessors([])

testFramework((script, bank) => createRoute(aisdk(mockModel(script)), bank))
