/** Writes numbers, money and times for one locale. */
export interface Format {
  readonly count: (value: number) => string
  readonly usd: (value: number) => string
  readonly duration: (ms: number) => string
  readonly bytes: (count: number) => string
  /** Uses the browser's time zone, so it is not for server rendering. */
  readonly date: (at: number) => string
}

/** A cost below this would round to under ten cents, and shows two significant digits so that it never reads $0.00. */
const SMALL_COST = 0.095

export function createFormat(locale: string): Format {
  // Making an `Intl.NumberFormat` is slow, so each is made when it is first used.
  function formatter(options: Intl.NumberFormatOptions): (value: number) => string {
    let format: Intl.NumberFormat | undefined
    return (value) => {
      format ??= new Intl.NumberFormat(locale, options)
      return format.format(value)
    }
  }
  const unit = (name: string, maximumFractionDigits = 0) =>
    formatter({ style: 'unit', unit: name, unitDisplay: 'narrow', maximumFractionDigits })

  const dollars = formatter({ style: 'currency', currency: 'USD' })
  const cents = formatter({ style: 'currency', currency: 'USD', maximumSignificantDigits: 2 })
  const milliseconds = unit('millisecond')
  const secondsWithTenths = unit('second', 1)
  const seconds = unit('second')
  const minutes = unit('minute')
  const hours = unit('hour')
  const bytes = unit('byte')
  const kilobytes = unit('kilobyte', 1)
  const megabytes = unit('megabyte', 1)

  return {
    count: formatter({}),
    usd: (value) => (value > 0 && value < SMALL_COST ? cents(value) : dollars(value)),
    bytes(count) {
      if (count < 1e3) return bytes(count)
      return count < 1e6 ? kilobytes(count / 1e3) : megabytes(count / 1e6)
    },
    date(at) {
      const isToday = new Date(at).toDateString() === new Date().toDateString()
      const options: Intl.DateTimeFormatOptions = isToday
        ? { timeStyle: 'short' }
        : { month: 'short', day: 'numeric' }
      return new Intl.DateTimeFormat(locale, options).format(at)
    },
    duration(ms) {
      if (Math.round(ms) < 1000) return milliseconds(ms)
      const total = Math.round(ms / 1000)
      if (total < 10) return secondsWithTenths(ms / 1000)
      if (total < 60) return seconds(total)
      if (total < 3600) return `${minutes(Math.floor(total / 60))} ${seconds(total % 60)}`
      return `${hours(Math.floor(total / 3600))} ${minutes(Math.floor(total / 60) % 60)}`
    },
  }
}
