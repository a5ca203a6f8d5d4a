'use client'
import { useMemo, useSyncExternalStore } from 'react'
import { useLabels } from '../components/labels/useLabels.ts'

export interface Clock {
  readonly time: (at: number | undefined) => string | undefined
  readonly dateTime: (at: number | undefined) => string | undefined
}

/** Times in the browser's zone. A server, and hydration, use UTC, so that the two agree. */
export function useClock(): Clock {
  const { locale } = useLabels()
  const timeZone = useSyncExternalStore(
    subscribeToNothing,
    () => undefined,
    () => 'UTC',
  )
  return useMemo(() => {
    const formatter = (options: Intl.DateTimeFormatOptions) => {
      const format = new Intl.DateTimeFormat(locale, { ...options, timeZone, hourCycle: 'h23' })
      return (at: number | undefined) =>
        at === undefined || Number.isNaN(new Date(at).getTime()) ? undefined : format.format(at)
    }
    return {
      time: formatter({ hour: '2-digit', minute: '2-digit', second: '2-digit', fractionalSecondDigits: 3 }),
      dateTime: formatter({ dateStyle: 'medium', timeStyle: 'medium' }),
    }
  }, [locale, timeZone])
}

function subscribeToNothing(): () => void {
  return () => {}
}

/** The time now, to the second, while `ticking`. */
export function useNow(ticking: boolean): number | undefined {
  return useSyncExternalStore(
    ticking ? everySecond : subscribeToNothing,
    () => (ticking ? Date.now() - (Date.now() % 1000) : undefined),
    () => undefined,
  )
}

function everySecond(listener: () => void): () => void {
  const timer = setInterval(listener, 1000)
  return () => clearInterval(timer)
}
