// npm install shiki
import {
  createHighlighterCore,
  type GrammarState,
  type HighlighterCore,
  type LanguageInput,
} from 'shiki/core'
import { createJavaScriptRegexEngine } from 'shiki/engine/javascript'
import { Chat, type ChatProps, type Highlighter } from 'turnline'

// Each loads when first needed. For all of Shiki's, use `bundledLanguages` from 'shiki/langs'.
const languages = new Map<string, LanguageInput>([
  ['ts', () => import('shiki/langs/typescript.mjs')],
  ['sql', () => import('shiki/langs/sql.mjs')],
])
const themes = { light: 'github-light-default', dark: 'github-dark-default' }
let loading: Promise<HighlighterCore> | undefined

const highlighter: Highlighter = async (lang) => {
  const grammar = languages.get(lang)
  if (!grammar) return undefined
  const shiki = await (loading ??= createHighlighterCore({
    engine: createJavaScriptRegexEngine(),
    themes: [import('shiki/themes/github-light-default.mjs'), import('shiki/themes/github-dark-default.mjs')],
  }))
  await shiki.loadLanguage(grammar)
  return (line, state) => {
    const { tokens, grammarState } = shiki.codeToTokens(line, {
      lang,
      themes,
      // Each colour holds both themes, so a switch needs no new highlighting.
      defaultColor: 'light-dark()',
      grammarState: state as GrammarState | undefined,
    })
    return {
      tokens: tokens.flat().map(({ content, htmlStyle }) => ({ text: content, color: htmlStyle?.color })),
      state: grammarState,
    }
  }
}

export const ShikiChat = (props: ChatProps) => <Chat {...props} markdown={{ highlighter }} />
