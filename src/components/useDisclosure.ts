'use client'
import { type Context, createContext, use, useState } from 'react'

/** What the reader has opened or closed, by key. It outlives rows that scroll out of the window. */
export const DisclosureContext: Context<Map<string, boolean> | undefined> = createContext<
  Map<string, boolean> | undefined
>(undefined)

export function useDisclosure(key: string, byDefault = false): readonly [open: boolean, toggle: () => void] {
  const remembered = use(DisclosureContext)
  const [chosen, setChosen] = useState(remembered?.get(key))
  const open = chosen ?? byDefault
  const toggle = () => {
    remembered?.set(key, !open)
    setChosen(!open)
  }
  return [open, toggle]
}
