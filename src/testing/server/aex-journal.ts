import { asFields } from '../../util/fields.ts'
import type { Generation } from './options.ts'
import { now, type WireRecord } from './wire.ts'

/** The sequence is kept beside the envelope, since an injected envelope may lack a usable one. */
export interface Entry {
  readonly sequence: number
  readonly envelope: WireRecord
}

export interface Message {
  readonly id: string
  readonly sender: 'user' | 'assistant'
  readonly text: string
  readonly content: readonly WireRecord[]
  readonly timestamp: string
  readonly sequence: number
  readonly turnSeq: number
  readonly messageId?: string
}

/** A bare string is the prompt of the turn at its own index. */
export type StoredPrompt =
  | string
  | ({ readonly text: string } & Partial<Pick<Message, 'turnSeq' | 'sequence' | 'timestamp'>>)

/** aex numbers events in rows, each starting at a multiple of this. That is why sequences have gaps. */
const SLOTS_PER_ROW = 1024

/** One session's events and messages, in the envelopes of its generation. */
export class Journal {
  readonly entries: Entry[] = []
  readonly messages: Message[] = []
  /** Called with each delta, and with nothing after each durable event. */
  readonly listeners: Set<(delta?: WireRecord) => void> = new Set()
  turnSeq = 0
  runId = 'run_0'
  /** The last sequence given out. */
  sequence = 0
  #runCount = 0
  #liveSequence = 0
  readonly #id: string
  readonly #generation: Generation

  constructor(sessionId: string, generation: Generation) {
    this.#id = sessionId
    this.#generation = generation
  }

  nextRun(): void {
    this.#runCount++
    this.runId = `run_${this.#id.slice(-6)}_${this.#runCount}`
    this.#liveSequence = 0
  }

  addPrompt(text: string): void {
    this.turnSeq++
    this.#addMessage('user', text, { sequence: this.#nextRow() })
  }

  append(source: string, type: string, data: WireRecord, fields?: WireRecord): void {
    // Tool calls share the row of the event before them, as the parts of one model reply do.
    const sequence = type === 'TOOL_CALL_START' ? this.#nextSlot() : this.#nextRow()
    this.entries.push({ sequence, envelope: this.#envelope(source, type, data, sequence, fields) })
    for (const listener of this.listeners) listener()
  }

  custom(source: string, name: string, value: WireRecord): void {
    this.append(source, 'CUSTOM', { name, value })
  }

  text(text: string, messageId: string): void {
    const label = { message: text.slice(0, 200) }
    this.append('agent', 'TEXT_MESSAGE_CONTENT', { text, messageId, turnSeq: this.turnSeq }, label)
    this.#addMessage('assistant', text, { sequence: this.sequence, messageId })
  }

  delta(text: string, messageId: string): void {
    const data = { text, messageId, delta: true }
    const envelope =
      this.#generation === 'run-terminal'
        ? this.#envelope('agent', 'TEXT_MESSAGE_CONTENT', data, undefined, this.#nextLiveFields())
        : this.#envelope('agent', 'TEXT_MESSAGE_CONTENT', data, this.#nextSlot())
    for (const listener of this.listeners) listener(envelope)
  }

  /** Fills the journal from a stored log. A log has no prompts, so each is placed at the start of its turn. */
  load(envelopes: readonly WireRecord[], prompts: readonly StoredPrompt[]): void {
    const turnStarts: Pick<Message, 'sequence' | 'timestamp'>[] = []
    let betweenTurns = true
    for (const envelope of envelopes) {
      const sequence = typeof envelope.sequence === 'number' ? envelope.sequence : this.sequence + 1
      const timestamp = typeof envelope.time === 'string' ? envelope.time : now()
      const { text, delta } = asFields(envelope.data)
      if (betweenTurns && !stopsRun(envelope)) {
        turnStarts.push({ sequence: Math.max(0, sequence - 1), timestamp })
        this.turnSeq = turnStarts.length
      }
      betweenTurns = stopsRun(envelope) && !isPause(envelope)
      this.sequence = Math.max(this.sequence, sequence)
      this.entries.push({ sequence, envelope })
      if (envelope.type === 'TEXT_MESSAGE_CONTENT' && typeof text === 'string' && !delta) {
        this.#addMessage('assistant', text, { sequence, timestamp })
      }
    }
    prompts.forEach((prompt, index) => {
      const given = typeof prompt === 'string' ? { text: prompt } : prompt
      const { text, turnSeq = index + 1, ...place } = given
      const start = turnStarts[turnSeq - 1] ?? { sequence: this.#nextRow() }
      this.#addMessage('user', text, { ...start, ...place, turnSeq })
      this.turnSeq = Math.max(this.turnSeq, turnSeq)
    })
    this.entries.sort((a, b) => a.sequence - b.sequence)
    this.messages.sort((a, b) => a.sequence - b.sequence || b.sender.localeCompare(a.sender))
  }

  #nextSlot(): number {
    this.sequence++
    return this.sequence
  }

  #nextRow(): number {
    this.sequence = (Math.floor(this.sequence / SLOTS_PER_ROW) + 1) * SLOTS_PER_ROW
    return this.sequence
  }

  /** In the run-terminal generation a delta has no sequence, and is numbered within its run instead. */
  #nextLiveFields(): WireRecord {
    const liveSequence = this.#liveSequence
    this.#liveSequence++
    const id = `${this.#id}:${this.runId}:live:${liveSequence}`
    return { id, replayable: false, ephemeral: true, liveSequence, receivedAt: Date.now() }
  }

  #addMessage(sender: Message['sender'], text: string, place: Partial<Message> & { sequence: number }): void {
    const id = `${this.#id}:message:${this.messages.length + 1}`
    const content = [{ type: 'text', text }]
    this.messages.push({ id, sender, text, content, timestamp: now(), turnSeq: this.turnSeq, ...place })
  }

  #envelope(source: string, type: string, data: WireRecord, sequence?: number, fields?: WireRecord) {
    return {
      specversion: '1.0',
      id: `${this.#id}:${sequence}`,
      source,
      type: this.#generation === 'park-renamed' ? type.replace(/^RUN_/, 'TURN_') : type,
      subject: this.#id,
      ...(this.#generation === 'run-terminal' && { threadId: this.#id, runId: this.runId }),
      time: now(),
      sequence,
      data,
      ...fields,
    }
  }
}

function stopsRun({ type, data }: WireRecord): boolean {
  const name = type === 'CUSTOM' ? asFields(data).name : type
  return /^(RUN|TURN)_(FINISHED|ERROR)$|^aex\.(session|run)\./.test(String(name))
}

function isPause({ data }: WireRecord): boolean {
  const { name, outcome } = asFields(data)
  return outcome === 'interrupted' || /\.(awaiting_approval|suspended)$/.test(String(name))
}
