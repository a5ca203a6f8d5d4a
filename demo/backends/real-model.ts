import { createOpenAICompatible } from '@ai-sdk/openai-compatible'
import { tool } from 'ai'
import { z } from 'zod'

export interface ModelSettings {
  /** Of an OpenAI-compatible API, such as `http://127.0.0.1:11434/v1`. */
  readonly baseUrl: string
  readonly name: string
  readonly apiKey?: string
}

/** A real model, with tools that reach nothing outside this process. */
export function realModel({ baseUrl, name, apiKey }: ModelSettings) {
  const notes: string[] = []
  return {
    model: createOpenAICompatible({ name: 'demo', baseURL: baseUrl, apiKey, includeUsage: true })(name),
    hasData: false,
    toolApproval: { save_note: 'user-approval' } as const,
    tools: {
      current_time: tool({
        description: 'Gives the date and time in an IANA time zone.',
        inputSchema: z.object({ timeZone: z.string() }),
        execute: ({ timeZone }) => new Date().toLocaleString('en', { timeZone }),
      }),
      save_note: tool({
        description: 'Saves a short note.',
        inputSchema: z.object({ text: z.string() }),
        execute: ({ text }) => `Saved as note ${notes.push(text)}.`,
      }),
      list_notes: tool({
        description: 'Lists the saved notes.',
        inputSchema: z.object({}),
        execute: () => notes,
      }),
    },
  }
}
