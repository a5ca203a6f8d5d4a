import type { Disclosures } from '../components/shared/useDisclosure.ts'

/** Keeps the open cards in one string of words, such as `turn-1_tool_0 -turn-2_tool_1`. A dash marks a closed one. */
export function disclosuresOf(text: string, onChange: (text: string) => void): Disclosures {
  const words = text.split(' ').filter(Boolean)
  return {
    get(key) {
      if (words.includes(wordOf(key))) return true
      return words.includes(`-${wordOf(key)}`) ? false : undefined
    },
    set(key, open) {
      const others = words.filter((word) => word.replace(/^-/, '') !== wordOf(key))
      onChange([...others, (open ? '' : '-') + wordOf(key)].join(' '))
    },
  }
}

/** Storybook leaves an arg out of the URL if it has unusual characters, and a leading dash would read as "closed". */
function wordOf(key: string): string {
  return key.replace(/^-|[^\w-]/g, '_')
}
