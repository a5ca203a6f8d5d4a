'use client'
import { type Context, createContext, use, useMemo } from 'react'
import type { Failure } from '../../core/timeline/timeline.ts'
import { useStable } from '../../markdown/useStable.ts'
import { createFormat, type Format } from './format.ts'
import { defaultLabels, type Labels } from './labels.ts'

/** Any of the labels, and any part of a group of them. */
export type LabelOverrides = {
  readonly [Key in keyof Labels]?: Labels[Key] extends string | ((...args: never[]) => string)
    ? Labels[Key]
    : Partial<Labels[Key]>
}

/** The labels in force, with the formats of their locale. */
export type Wording = Labels & { readonly format: Format }

export const LabelsContext: Context<Wording> = createContext({
  ...defaultLabels,
  format: createFormat(defaultLabels.locale),
})

/** The surrounding labels, with `overrides` on top. */
export function useLabels(overrides?: LabelOverrides): Wording {
  const outer = use(LabelsContext)
  const own = useStable(overrides)
  return useMemo(() => {
    if (!own) return outer
    const merged = { ...outer, format: own.locale ? createFormat(own.locale) : outer.format }
    for (const [key, value] of Object.entries(own)) {
      if (value === undefined) continue
      const isGroup = typeof value === 'object'
      Reflect.set(merged, key, isGroup ? { ...Reflect.get(outer, key), ...value } : value)
    }
    return merged
  }, [outer, own])
}

/** The words for a failure: the app's for its code, else its own message, else the bare code. */
export function describeFailure({ code, message }: Failure, { reasons }: Labels): string | undefined {
  return code !== undefined && Object.hasOwn(reasons, code) ? reasons[code] : (message ?? code)
}
