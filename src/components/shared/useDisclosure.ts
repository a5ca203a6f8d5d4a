'use client'
import { type Context, createContext, use, useState } from 'react'

/** What the reader has opened or closed, by key. It outlives rows that scroll out of the window. */
export interface Disclosures {
  get(key: string): boolean | undefined
  set(key: string, open: boolean): unknown
}

export const DisclosureContext: Context<Disclosures | undefined> = createContext<Disclosures | undefined>(
  undefined,
)

/** Whether something is open. The choice is kept under `key` in the surrounding timeline, or else in the component. */
export function useDisclosure(key: string, byDefault = false): readonly [open: boolean, toggle: () => void] {
  const remembered = use(DisclosureContext)
  const [chosen, setChosen] = useState<boolean>()
  const open = (remembered ? remembered.get(key) : chosen) ?? byDefault
  const toggle = () => {
    remembered?.set(key, !open)
    // This also renders the component again, which a change to the map would not.
    setChosen(!open)
  }
  return [open, toggle]
}
