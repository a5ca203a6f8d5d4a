import { vi } from 'vitest'
import { mockModel } from './ai-sdk/mockModel.ts'
import { testFramework } from './ai-sdk/suite.ts'
import { createRoute } from './recipes/mastra-ai-sdk.ts'

// Mastra may read this as it loads.
vi.hoisted(() => vi.stubEnv('MASTRA_TELEMETRY_DISABLED', '1'))

testFramework((script, bank) => createRoute(mockModel(script), bank))
