'use client'
import { type RefObject, useLayoutEffect, useRef, useState } from 'react'
import { bisect } from '../../util/data.ts'
import { onResize } from '../shared/layout.ts'

export interface Follow {
  /** The view stays at the end as the content grows. */
  readonly following: boolean
  /** The end is out of sight. */
  readonly away: boolean
  readonly jump: () => void
  readonly release: () => void
}

const NEAR_END = 24
const UP_KEYS = new Set(['ArrowUp', 'PageUp', 'Home'])

/** Keeps a scroller at its end until the reader moves up, and from then on keeps what they are reading in place. */
export function useFollow(
  scrollerRef: RefObject<HTMLElement | null>,
  contentRef: RefObject<HTMLElement | null>,
): Follow {
  const [following, setFollowing] = useState(true)
  const [away, setAway] = useState(false)
  const setFollow = useRef((_follows: boolean) => {})

  useLayoutEffect(() => {
    const scroller = scrollerRef.current
    const content = contentRef.current
    if (!scroller || !content) return undefined
    let follows = true
    /** A card was toggled while following, which goes on if the end is still in sight. */
    let toggled = false
    let lastTop = 0
    let touchY = 0
    let anchor: { readonly element: Element; place: number } | undefined
    const placeOf = (element: Element) =>
      element.getBoundingClientRect().top - content.getBoundingClientRect().top
    const distance = () => scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop

    const hold = (element = firstInView(content, scroller.getBoundingClientRect().top)) => {
      // A spacer is nothing to hold on to.
      anchor = element?.closest('.tl-row') ? { element, place: placeOf(element) } : undefined
    }
    const setFollows = (next: boolean) => {
      if (follows !== next) setFollowing((follows = next))
      setAway(!follows && distance() > NEAR_END)
    }
    const letGo = () => {
      if (!follows || !scroller.scrollTop) return
      setFollows(false)
      hold()
    }
    const keepAnchor = () => {
      const shift = anchor?.element.isConnected ? placeOf(anchor.element) - anchor.place : 0
      if (!anchor || Math.abs(shift) < 0.5) return
      // Where the content shrank, the browser may have pulled the view up already.
      const from = distance() < 1 ? Math.max(lastTop, scroller.scrollTop) : scroller.scrollTop
      scroller.scrollTop = from + shift
      anchor.place += shift
      lastTop = scroller.scrollTop
    }
    const settle = () => {
      if (follows) {
        scroller.scrollTop = scroller.scrollHeight
        lastTop = scroller.scrollTop
      } else {
        keepAnchor()
        setFollows(toggled && distance() < 2)
        toggled = false
      }
    }
    setFollow.current = (next) => {
      anchor = undefined
      setFollows(next)
      settle()
    }

    const controller = new AbortController()
    const on = <Type extends keyof HTMLElementEventMap>(
      type: Type,
      listener: (event: HTMLElementEventMap[Type]) => unknown,
    ) => scroller.addEventListener(type, listener, { passive: true, signal: controller.signal })
    // The scroll event comes a frame late, by when a token may have pulled the view back down.
    on('wheel', ({ deltaY, deltaX, ctrlKey }) => deltaY < -Math.abs(deltaX) && !ctrlKey && letGo())
    on('keydown', ({ key, shiftKey }) => (UP_KEYS.has(key) || (key === ' ' && shiftKey)) && letGo())
    on('touchstart', ({ touches }) => (touchY = touches[0]?.clientY ?? 0))
    on('touchmove', ({ touches }) => (touches[0]?.clientY ?? 0) > touchY + 4 && letGo())
    on('click', ({ target }) => {
      const toggle = target instanceof Element && target.closest('[aria-expanded], summary')
      if (!toggle) return
      toggled = follows
      setFollows(false)
      // "Show all" sits below what it reveals.
      hold((toggle.ariaExpanded === 'false' && toggle.closest('.tl-terminal')) || toggle)
    })
    on('scroll', () => {
      const moved = scroller.scrollTop - lastTop
      if (!moved) return
      if (!follows) keepAnchor()
      lastTop = scroller.scrollTop
      // Content that shrinks pulls the view up too, but leaves it at the end.
      setFollows(moved > 0 ? follows || distance() <= NEAR_END : follows && distance() < 2)
      if (!follows) hold()
    })

    const unwatch = onResize([scroller, content], settle)
    return () => {
      controller.abort()
      unwatch()
    }
  }, [scrollerRef, contentRef])

  const [controls] = useState(() => ({
    jump: () => setFollow.current(true),
    release: () => setFollow.current(false),
  }))
  return { following, away, ...controls }
}

/** The first block that starts in view. Not every browser anchors scrolling by itself. */
function firstInView({ children }: Element, top: number): Element | undefined {
  const child =
    children[bisect(children.length, (at) => (children[at]?.getBoundingClientRect().bottom ?? 0) > top)]
  return (child && child.getBoundingClientRect().top < top && firstInView(child, top)) || child
}
