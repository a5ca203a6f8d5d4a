'use client'
import { useMemo } from 'react'
import type { NewChat } from '../core/session/newChats.ts'
import type { SessionRef } from '../core/session/registry.ts'

/**
 * Gives the session id back, or while there is none, a new chat of this component's own. Pass the result to the other
 * hooks in the place of the id, to keep several new chats on one page apart.
 */
export function useNewChat(session: SessionRef): string | NewChat {
  return useMemo(() => session ?? { isNewChat: true }, [session])
}
