'use client'
import { type Context, createContext, useEffect, useState } from 'react'
import type { AttachmentLimits } from '../../core/session/transport.ts'
import type { Wording } from '../labels/useLabels.ts'
import { type Picked, prepare, type Progress, refused, screen, toAttachment } from './prepare.ts'

/** A file that was chosen and is not attached yet, or was refused. */
export interface Incoming {
  readonly name: string
  readonly progress: Progress
  /** Stops the work on the file. It also identifies the file while its progress changes. */
  readonly controller: AbortController
  readonly sessionId: string | undefined
  readonly owner: object | undefined
}

/**
 * One chat's incoming files, in the order in which they were chosen. A file that is ready waits here until that chat's
 * composer is on screen to take it, so it cannot land in another.
 */
export interface Intake {
  readonly incoming: readonly Incoming[]
  /** `room` is how many more files the message can carry. It never rejects: a failure becomes a refusal. */
  readonly add: (
    picked: readonly Picked[],
    room: number,
    limits: AttachmentLimits,
    labels: Wording,
  ) => Promise<void>
  /** Takes files off the list, and aborts the work on any that are not ready. */
  readonly forget: (files: readonly Incoming[]) => void
  /** Gives a new chat's files to the session that it has opened. */
  readonly moveTo: (sessionId: string) => void
}

/** Lets `<Chat>` keep an intake for each session behind its one composer. */
export const IntakeContext: Context<Intake | undefined> = createContext<Intake | undefined>(undefined)

/** `owner` stands for the user. When it changes, or the component unmounts, all work is aborted. */
export function useIntake(sessionId?: string, owner?: object): Intake {
  const [all, setAll] = useState<readonly Incoming[]>([])
  const [working] = useState(() => new Set<AbortController>())
  useEffect(
    () => () => {
      for (const controller of working) controller.abort()
      working.clear()
      setAll((last) => (last.length > 0 ? last.filter((file) => file.owner !== owner) : last))
    },
    [working, owner],
  )
  const isHere = (file: Incoming) => file.sessionId === sessionId && file.owner === owner

  function report(controller: AbortController, progress: Progress): void {
    if (!isBusy(progress)) working.delete(controller)
    setAll((last) => last.map((file) => (file.controller === controller ? { ...file, progress } : file)))
  }

  function forget(files: readonly Incoming[]): void {
    const controllers = files.map((file) => file.controller)
    for (const controller of controllers) {
      if (working.delete(controller)) controller.abort()
    }
    setAll((last) => last.filter((file) => !controllers.includes(file.controller)))
  }

  async function add(
    picked: readonly Picked[],
    room: number,
    limits: AttachmentLimits,
    labels: Wording,
  ): Promise<void> {
    const jobs: { file: File; controller: AbortController }[] = []
    const added: Incoming[] = []
    for (const item of picked) {
      const controller = new AbortController()
      const progress: Progress = screen(item, limits, labels) ?? { status: 'preparing' }
      added.push({ name: item.file.name, progress, controller, sessionId, owner })
      if (!isBusy(progress)) continue
      working.add(controller)
      jobs.push({ file: item.file, controller })
    }
    setAll((last) => [...last, ...added])

    const tooMany = refused(labels.tooManyFiles(labels.format.count(limits.maxFiles)))
    let taken = 0
    // Files are prepared one at a time, since a decoded photo can take 200 MB. Their uploads run side by side.
    for (const { file, controller } of jobs) {
      const { signal } = controller
      if (signal.aborted) continue
      const prepared = taken < room ? await prepare(file, limits, labels) : tooMany
      if (signal.aborted) continue
      if ('reason' in prepared) {
        report(controller, prepared)
        continue
      }
      taken += 1
      if (limits.upload) report(controller, { status: 'uploading' })
      void toAttachment(prepared, limits, signal, labels).then((progress) => report(controller, progress))
    }
  }

  function moveTo(opened: string): void {
    setAll((last) => last.map((file) => (isHere(file) ? { ...file, sessionId: opened } : file)))
  }

  return { incoming: all.filter(isHere), add, forget, moveTo }
}

export function isBusy({ status }: Progress): boolean {
  return status === 'preparing' || status === 'uploading'
}
