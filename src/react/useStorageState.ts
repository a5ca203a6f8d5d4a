'use client'
import { useSyncExternalStore } from 'react'
import type { StorageState } from '../core/session/upkeep.ts'
import { useTurnline } from './TurnlineProvider.tsx'

/** Which sessions have a message that waits for the user, and what the browser has refused to keep. */
export function useStorageState(): StorageState {
  const { subscribe, getState } = useTurnline().sessions.storageState
  return useSyncExternalStore(subscribe, getState, getState)
}
