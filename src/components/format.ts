export interface Format {
  count(value: number): string
  usd(value: number): string
  duration(ms: number): string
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

  return {
    count: formatter({}),
    // A small cost keeps its digits, and never reads as $0.00.
    usd: (value) => (value > 0 && value < 0.095 ? cents(value) : dollars(value)),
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
