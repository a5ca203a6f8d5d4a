'use client'
import { type Context, createContext, use, useMemo } from 'react'
import { createFormat, type Format } from './format.ts'
import { defaultLabels, type Labels } from './labels.ts'
import { useStable } from '../markdown/useStable.ts'

/** Any of the labels, and any part of a group of them. */
export type LabelOverrides = {
  readonly [Key in keyof Labels]?: Labels[Key] extends Record<string, string>
    ? Partial<Labels[Key]>
    : Labels[Key]
}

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
      Reflect.set(merged, key, typeof value === 'object' ? { ...Reflect.get(outer, key), ...value } : value)
    }
    return merged
  }, [outer, own])
}
