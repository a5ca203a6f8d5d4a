// An AG-UI endpoint: a checked `RunAgentInput` in, encoded events out.
import { EventType } from '@ag-ui/core'
import { RunAgentInputSchema } from '@ag-ui/core/schemas'
import { EventEncoder } from '@ag-ui/encoder'
import { Hono } from 'hono'
import { stream } from 'hono/streaming'
import { messageOf } from '../../src/util/fields.ts'
import { type Emit, runAgent } from './ag-ui-agent.ts'
import type { ScriptOptions } from './script.ts'

export function agUiRoute(options: ScriptOptions) {
  return new Hono().post('/', async (c) => {
    const { data: input, error } = RunAgentInputSchema.safeParse(await c.req.json().catch(() => undefined))
    if (!input) return c.json({ code: 'invalid_request', message: error.message }, 400)
    const { threadId, runId } = input
    const encoder = new EventEncoder()
    c.header('content-type', encoder.getContentType())
    return stream(c, async (body) => {
      let written: Promise<unknown> | undefined
      const emit: Emit = (event) =>
        void (written = body.write(encoder.encode({ ...event, timestamp: Date.now() })))
      emit({ type: EventType.RUN_STARTED, threadId, runId })
      try {
        const ending = await runAgent(input, options, emit, c.req.raw.signal)
        emit({ type: EventType.RUN_FINISHED, threadId, runId, ...ending })
      } catch (thrown) {
        emit({ type: EventType.RUN_ERROR, message: messageOf(thrown) ?? 'The agent failed.' })
      }
      await written
    })
  })
}
