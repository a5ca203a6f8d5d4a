import type { Attachment, Notice } from '../core/timeline/timeline.ts'
import type { ScriptedCall, ScriptedFile, Step, Wait } from './script.ts'

// What the user does

/** Sends a prompt, which begins a turn. */
export const user = (text: string, files?: readonly Attachment[]): Step => ({ type: 'user', text, files })

/** Sends a message into the running turn. The agent's next step takes it; if there is none, it stays undelivered. */
export const steer = (text: string): Step => ({ type: 'steer', text })

export const approve = (): Step => ({ type: 'answer', approved: true })

export const deny = (reason?: string): Step => ({ type: 'answer', approved: false, reason })

export const cancel = (): Step => ({ type: 'cancel' })

// What the agent does

/** Streams one message. A wait among the parts stops it at that point. */
export const say = (...text: (string | Wait)[]): Step => ({ type: 'say', text })

export const think = (...text: (string | Wait)[]): Step => ({ type: 'think', text })

/** Calls tools in parallel. */
export const tools = (...calls: ScriptedCall[]): Step => ({ type: 'tools', calls })

export const wait = (until: Wait): Step => ({ type: 'wait', until })

export const compact = (): Step => ({ type: 'compact' })

export const notice = (notice: Notice): Step => ({ type: 'notice', notice })

export const result = (value: unknown): Step => ({ type: 'result', value })

export const file = (file: ScriptedFile): Step => ({ type: 'file', ...file })

export const suspend = (question?: string): Step => ({ type: 'suspend', question })

export const fail = (message: string, failureClass?: string): Step => ({
  type: 'fail',
  message,
  failureClass,
})

export const limit = (limit: 'steps' | 'tokens' | 'time', wrapUp?: string): Step => ({
  type: 'limit',
  limit,
  wrapUp,
})

// What the service does

/** Ends the turn and reports its cost in dollars. Without this step, each turn settles at an invented price. */
export const cost = (usd: number | 'pending' | 'unavailable'): Step => ({ type: 'cost', usd })

/** Drops the connection for a while. */
export const disconnect = (ms = 2000): Step => ({ type: 'disconnect', ms })
