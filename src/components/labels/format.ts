export interface Format {
  count(value: number): string
  usd(value: number): string
  duration(ms: number): string
  bytes(count: number): string
  /** In the browser's time zone, so not for server rendering. */
  date(at: number): string
}

export function createFormat(locale: string): Format {
  // Making a formatter is slow, so each is made when first used.
  const formatter = (options: Intl.NumberFormatOptions) => {
    let made: Intl.NumberFormat | undefined
    return (value: number) => (made ??= new Intl.NumberFormat(locale, options)).format(value)
  }
  const unit = (name: string, maximumFractionDigits = 0) =>
    formatter({ style: 'unit', unit: name, unitDisplay: 'narrow', maximumFractionDigits })
  const dollars = formatter({ style: 'currency', currency: 'USD' })
  const cents = formatter({ style: 'currency', currency: 'USD', maximumSignificantDigits: 2 })
  const [millis, tenths, seconds, minutes, hours] = [
    unit('millisecond'),
    unit('second', 1),
    unit('second'),
    unit('minute'),
    unit('hour'),
  ]
  const [bytes, kilobytes, megabytes] = [unit('byte'), unit('kilobyte', 1), unit('megabyte', 1)]

  return {
    count: formatter({}),
    // A small cost keeps its digits, and never reads as $0.00.
    usd: (value) => (value > 0 && value < 0.095 ? cents(value) : dollars(value)),
    bytes: (count) =>
      count < 1e3 ? bytes(count) : count < 1e6 ? kilobytes(count / 1e3) : megabytes(count / 1e6),
    date(at) {
      const today = new Date(at).toDateString() === new Date().toDateString()
      return new Intl.DateTimeFormat(
        locale,
        today ? { timeStyle: 'short' } : { month: 'short', day: 'numeric' },
      ).format(at)
    },
    duration(ms) {
      const total = Math.round(ms / 1000)
      if (ms < 999.5) return millis(ms)
      if (total < 10) return tenths(ms / 1000)
      if (total < 60) return seconds(total)
      if (total < 3600) return `${minutes(Math.floor(total / 60))} ${seconds(total % 60)}`
      return `${hours(Math.floor(total / 3600))} ${minutes(Math.floor(total / 60) % 60)}`
    },
  }
}
