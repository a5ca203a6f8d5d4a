'use client'
import { type RefObject, useLayoutEffect, useRef, useState } from 'react'
import { bisect } from '../core/data.ts'

export interface Follow {
  /** The view stays at the end as the content grows. */
  readonly following: boolean
  /** The end is out of sight. */
  readonly away: boolean
  readonly jump: () => void
}

const NEAR_END = 24
const UP_KEYS = new Set(['ArrowUp', 'PageUp', 'Home'])

/**
 * Keeps a scroller at its end until the reader moves up, and from then on keeps what they are reading in place.
 * `flow` is the part of the content that is in normal flow.
 */
export function useFollow(
  scrollerRef: RefObject<HTMLElement | null>,
  flowRef: RefObject<HTMLElement | null>,
): Follow {
  const [following, setFollowing] = useState(true)
  const [away, setAway] = useState(false)
  const jump = useRef(() => {})

  useLayoutEffect(() => {
    const scroller = scrollerRef.current
    const flow = flowRef.current
    if (!scroller || !flow?.parentElement) return undefined
    let follows = true
    /** A card was toggled while following, which goes on if the end is still in sight. */
    let toggled = false
    let lastTop = 0
    let touchY = 0
    let anchor: { readonly element: Element; readonly offset: number } | undefined
    const offsetOf = (element: Element) =>
      element.getBoundingClientRect().top - scroller.getBoundingClientRect().top
    const distance = () => scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop

    const hold = (element = firstInView(flow, scroller.getBoundingClientRect().top)) => {
      anchor = element && { element, offset: offsetOf(element) }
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
    const settle = () => {
      if (follows) scroller.scrollTop = scroller.scrollHeight
      else {
        const shift = anchor?.element.isConnected ? offsetOf(anchor.element) - anchor.offset : 0
        if (Math.abs(shift) >= 0.5) scroller.scrollTop += shift
        setFollows(toggled && distance() < 2)
        toggled = false
      }
      lastTop = scroller.scrollTop
    }
    jump.current = () => {
      setFollows(true)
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
      hold(flow.contains(toggle) ? toggle : undefined)
    })
    on('scroll', () => {
      const moved = scroller.scrollTop - lastTop
      lastTop += moved
      if (!moved) return
      // Content that shrinks pulls the view up too, but leaves it at the end.
      setFollows(moved > 0 ? follows || distance() <= NEAR_END : follows && distance() < 2)
      if (!follows) hold()
    })

    const observer = new ResizeObserver(settle)
    observer.observe(scroller)
    observer.observe(flow.parentElement)
    return () => {
      controller.abort()
      observer.disconnect()
    }
  }, [scrollerRef, flowRef])

  return { following, away, jump: useState(() => () => jump.current())[0] }
}

/** The first block that starts in view. Not every browser anchors scrolling by itself. */
function firstInView(parent: Element, top: number): Element | undefined {
  // Above the flow are windowed rows, which keep their own place.
  if (parent.getBoundingClientRect().top > top) return undefined
  const { children } = parent
  const index = bisect(children.length, (at) => (children[at]?.getBoundingClientRect().bottom ?? 0) > top)
  const child = children[index]
  return child && (firstInView(child, top) ?? child)
}
