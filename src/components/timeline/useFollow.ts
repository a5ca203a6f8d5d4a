'use client'
import { type RefObject, useLayoutEffect, useRef, useState } from 'react'
import { createFollower, type FollowControls, type Follower } from './follower.ts'

export interface Follow extends FollowControls {
  /** The view stays at the end as the content grows. */
  readonly following: boolean
  /** The view is not following, and the end is out of sight. */
  readonly endIsHidden: boolean
}

/** Keeps a scroller at its end until the reader moves up, and from then on keeps what they are reading in place. */
export function useFollow(
  scroller: RefObject<HTMLElement | null>,
  content: RefObject<HTMLElement | null>,
): Follow {
  const [following, setFollowing] = useState(true)
  const [endIsHidden, setEndIsHidden] = useState(false)
  const follower = useRef<Follower>(undefined)

  useLayoutEffect(() => {
    if (!scroller.current || !content.current) return undefined
    follower.current = createFollower(scroller.current, content.current, {
      onFollowingChange: setFollowing,
      onEndHiddenChange: setEndIsHidden,
    })
    return follower.current.dispose
  }, [scroller, content])

  const [controls] = useState<FollowControls>(() => ({
    jump: () => follower.current?.jump(),
    release: () => follower.current?.release(),
    pin: (element) => follower.current?.pin(element),
    restorePin: () => follower.current?.restorePin(),
  }))
  return { following, endIsHidden, ...controls }
}
