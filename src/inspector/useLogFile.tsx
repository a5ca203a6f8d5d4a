'use client'
import {
  type ChangeEvent,
  type ComponentProps,
  type DragEvent,
  type ReactElement,
  useEffect,
  useRef,
  useState,
} from 'react'
import type { Format } from '../components/labels/format.ts'
import { messageOf } from '../util/fields.ts'
import type { InspectorLabels } from './labels.ts'
import { MAX_BYTES, MAX_RECORDS, type OpenedLog, openLog, type Refusal } from './openLog.ts'

/** A file that is being read, was refused, or is open at one of its sessions. `serial` differs for each file opened. */
export type Opening =
  | { readonly progress: number }
  | { readonly refusal: string }
  | { readonly log: OpenedLog; readonly session: string; readonly serial: number }

interface LogFile {
  readonly opening: Opening | undefined
  /** Also stops the reading of a file, if one is in progress. */
  readonly setOpening: (opening: Opening | undefined) => void
  readonly open: (file: File | undefined) => Promise<void>
  /** Shows the file dialog. It needs `picker` on the page. */
  readonly choose: () => void
  readonly picker: ReactElement
  readonly dropZone: Pick<ComponentProps<'div'>, 'onDragOver' | 'onDrop'>
}

/** A log file that the user picks or drops. */
export function useLogFile(labels: InspectorLabels, format: Format, onOpen?: () => void): LogFile {
  const [{ opening, reading }, setState] = useState<{ opening?: Opening; reading?: AbortController }>({})
  const input = useRef<HTMLInputElement>(null)
  useEffect(() => () => reading?.abort(), [reading])

  function describe(log: OpenedLog | Refusal): Opening {
    if (log === 'too-large') return { refusal: labels.tooLarge(format.bytes(MAX_BYTES)) }
    if (log === 'too-many-records') return { refusal: labels.tooManyRecords(format.count(MAX_RECORDS)) }
    const [session] = log.sessions.keys()
    if (session !== undefined) return { log, session, serial: performance.now() }
    const [problem] = log.problems
    const cause = problem ? ` ${labels.lineNumber(String(problem.line))}: ${problem.message}` : ''
    return { refusal: labels.emptyFile + cause }
  }

  async function open(file: File | undefined): Promise<void> {
    if (!file) return
    const reading = new AbortController()
    const update = (opening: Opening) =>
      setState((last) => (last.reading === reading ? { opening, reading } : last))
    setState({ opening: { progress: 0 }, reading })
    onOpen?.()
    try {
      const log = await openLog(file, reading.signal, (progress) => update({ progress }))
      update(describe(log))
    } catch (error) {
      update({ refusal: messageOf(error) ?? labels.emptyFile })
    }
  }

  function onPick({ target }: ChangeEvent<HTMLInputElement>): void {
    void open(target.files?.[0])
    // With its value left in place, the input would not report the same file a second time.
    target.value = ''
  }

  function onDragOver(event: DragEvent): void {
    if (event.dataTransfer.types.includes('Files')) event.preventDefault()
  }

  function onDrop(event: DragEvent): void {
    const [file] = event.dataTransfer.files
    if (!file) return
    event.preventDefault()
    void open(file)
  }

  return {
    opening,
    setOpening: (next) => setState({ opening: next }),
    open,
    choose: () => input.current?.click(),
    picker: <input ref={input} type="file" hidden onChange={onPick} />,
    dropZone: { onDragOver, onDrop },
  }
}
