import { onResize } from '../shared/layout.ts'
import { createAnchor, createMinHeight } from './anchor.ts'

export interface FollowControls {
  /** Scrolls to the end, and follows it. */
  readonly jump: () => void
  /** Stops following. */
  readonly release: () => void
  /** Stops following, and keeps `element` where it is on the screen, even if all that is below it goes. */
  readonly pin: (element: Element | undefined) => void
  /** Puts a pinned element back after a render. Its minimum height can hide that render from the resize observer. */
  readonly restorePin: () => void
}

export interface Follower extends FollowControls {
  readonly dispose: () => void
}

interface FollowListeners {
  readonly onFollowingChange: (following: boolean) => void
  readonly onEndHiddenChange: (hidden: boolean) => void
}

/** Scrolling down to within this many pixels of the end starts following again. */
const NEAR_END = 24
/** The view counts as at the very end within this many pixels, since scroll positions are rounded. */
const AT_END = 2
/** A finger has to move this many pixels to count as scrolling. */
const TOUCH_SLOP = 4
const UP_KEYS = new Set(['ArrowUp', 'PageUp', 'Home'])

/** Decides a scroller's position as its content changes: at the end while following, and otherwise at an anchor. */
export function createFollower(
  scroller: HTMLElement,
  content: HTMLElement,
  listeners: FollowListeners,
): Follower {
  const anchor = createAnchor(scroller, content)
  const minHeight = createMinHeight(scroller, content)
  let following = true
  /** The reader opened or closed a card while following. Following goes on if the end is then still in view. */
  let resumeAfterToggle = false
  /** The position that was last seen or set here. A scroll event at any other position is the reader's. */
  let lastTop = 0

  const distanceToEnd = () => scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop

  function setFollowing(next: boolean): void {
    if (next !== following) listeners.onFollowingChange(next)
    following = next
    if (following) minHeight.clear()
    listeners.onEndHiddenChange(!following && distanceToEnd() > NEAR_END)
  }

  function scrollTo(top: number): void {
    scroller.scrollTop = top
    lastTop = scroller.scrollTop
  }

  function restoreAnchor(): void {
    const shift = anchor.takeShift()
    if (shift === 0) return
    // Where the content shrank, the browser may have pulled the view up already.
    const from = distanceToEnd() < 1 ? Math.max(lastTop, scroller.scrollTop) : scroller.scrollTop
    minHeight.shiftBy(shift)
    scrollTo(from + shift)
  }

  function reposition(): void {
    if (following) {
      scrollTo(scroller.scrollHeight)
      return
    }
    restoreAnchor()
    setFollowing(resumeAfterToggle && distanceToEnd() < AT_END)
    resumeAfterToggle = false
  }

  function onScrollUpIntent(): void {
    if (!following || scroller.scrollTop === 0) return
    setFollowing(false)
    anchor.set()
  }

  function onClick({ target }: MouseEvent): void {
    const toggle = target instanceof Element && target.closest('[aria-expanded], summary')
    if (!toggle) return
    resumeAfterToggle = following
    setFollowing(false)
    // "Show all" sits below the text that it reveals, so the text is anchored and not the button.
    const revealed = toggle.ariaExpanded === 'false' ? toggle.closest('.tl-terminal') : null
    anchor.set(revealed ?? toggle)
  }

  function onScroll(): void {
    const moved = scroller.scrollTop - lastTop
    if (moved === 0) return
    if (!following) restoreAnchor()
    lastTop = scroller.scrollTop
    if (moved > 0) setFollowing(following || distanceToEnd() <= NEAR_END)
    // Content that shrinks pulls the view up too, but leaves it at the end, so following goes on.
    else setFollowing(following && distanceToEnd() < AT_END)
    if (!following) anchor.set()
    // The empty space under a pinned element is given back as the reader scrolls up.
    if (moved < 0 && minHeight.isSet()) minHeight.fitToView()
  }

  function restart(follow: boolean): void {
    anchor.clear()
    setFollowing(follow)
    reposition()
  }

  const controller = new AbortController()
  const options = { passive: true, signal: controller.signal }
  scroller.addEventListener('click', onClick, options)
  scroller.addEventListener('scroll', onScroll, options)
  watchScrollUpIntent(scroller, onScrollUpIntent, options)
  const stopObserving = onResize([scroller, content], reposition)

  return {
    jump: () => restart(true),
    release: () => restart(false),
    pin(element) {
      resumeAfterToggle = false
      lastTop = scroller.scrollTop
      setFollowing(false)
      anchor.set(element)
      minHeight.fitToView()
    },
    restorePin() {
      if (minHeight.isSet()) restoreAnchor()
    },
    dispose() {
      controller.abort()
      stopObserving()
    },
  }
}

/**
 * Calls back at a wheel, a key or a touch that scrolls up. The scroll event itself comes a frame later,
 * and by then a token may have pulled the view back down.
 */
function watchScrollUpIntent(
  scroller: HTMLElement,
  callback: () => void,
  options: AddEventListenerOptions,
): void {
  let touchStartY = 0

  function onWheel({ deltaX, deltaY, ctrlKey: zooming }: WheelEvent): void {
    if (deltaY < -Math.abs(deltaX) && !zooming) callback()
  }

  function onKeyDown({ key, shiftKey }: KeyboardEvent): void {
    if (UP_KEYS.has(key) || (key === ' ' && shiftKey)) callback()
  }

  function onTouchStart({ touches }: TouchEvent): void {
    touchStartY = touches[0]?.clientY ?? 0
  }

  function onTouchMove({ touches }: TouchEvent): void {
    if ((touches[0]?.clientY ?? 0) > touchStartY + TOUCH_SLOP) callback()
  }

  scroller.addEventListener('wheel', onWheel, options)
  scroller.addEventListener('keydown', onKeyDown, options)
  scroller.addEventListener('touchstart', onTouchStart, options)
  scroller.addEventListener('touchmove', onTouchMove, options)
}
