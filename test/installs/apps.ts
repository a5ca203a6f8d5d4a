import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'

export interface App {
  readonly packages: readonly string[]
  readonly files: Readonly<Record<string, string>>
  /** Each is a program of the app's own, with its arguments. */
  readonly build: readonly string[]
  /** Prints the address that it listens on. */
  readonly serve: string
  /** Where the README's example is shown. */
  readonly example: string
}

const { exports, devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'))
const pinned = (...names: string[]) => names.map((name) => `${name}@${devDependencies[name]}`)
// React Query is left out, as npm must bring it as a peer.
const common = pinned('react', 'react-dom', '@types/react', '@types/react-dom', '@types/node')
const entries = Object.keys(exports)
  .filter((name) => exports[name].default)
  .map((name) => `turnline${name.slice(1)}`)

/** A page's samples, with what each one declares imported from the app's own modules instead. */
function samples(page: string): string[] {
  return [...readFileSync(page, 'utf8').matchAll(/^```tsx?\n(.*?)^```/gms)].map(([, code]) =>
    code!.replace(
      /^declare \w+ (\w+)(?:: \{\n[^]*?^\}|.*?(?:\/\/ from '(.*)')?)$/gm,
      (_, name: string, from = '@/accounts') => `import { ${name} } from '${from}'`,
    ),
  )
}

/** A sample that could not be pointed at the local server would call the real service. */
function local(sample = ''): string {
  assert.match(sample, /process\.env\.AEX_BASE_URL/)
  return sample
}

const example = samples('README.md').find((code) => code.includes('export const Support'))
assert(example, 'The README has no example that exports Support.')
const [handler] = samples('docs/server.md')
const [route, assistant = '', page, transcript] = samples('docs/nextjs.md')

// Next.js bundles its routes and pages apart, so what they share is kept on the global object.
const accounts = `
const owners = ((globalThis as { owners?: Map<string, string> }).owners ??= new Map())
export const currentUserId = async () => 'ada'
export const userIdOf = async (_: Request) => 'ada'
export const ownerOf = async (id: string) => owners.get(id)
export const saveOwner = async (id: string, owner: string) => void owners.set(id, owner)
export const chats = { ownerOf, save: saveOwner, idsOf: async (_: string) => [...owners.keys()] }`

const tsconfig = (options: object) =>
  JSON.stringify({
    compilerOptions: {
      target: 'es2022',
      module: 'esnext',
      moduleResolution: 'bundler',
      jsx: 'react-jsx',
      strict: true,
      noEmit: true,
      paths: { '@/*': ['./*'] },
      ...options,
    },
  })

/** Both apps hold these, and run them in plain Node. */
export const scripts = {
  'backend.mjs': `
import { createGate, say, scenario, startLocalServer, tools, wait } from 'turnline/testing/server'
const gates = [createGate(), createGate()]
const { agent } = scenario(
  wait(gates[0]),
  tools({ name: 'bash', input: { command: 'npm test' }, output: '\\x1b[32m12 passed\\x1b[0m' }),
  say('The **first half** is here, ', gates[1], 'and the second.\\n\\n~~~js\\nconst done = true\\n~~~'),
)
const { url, apiKey } = await startLocalServer({ agent, instant: true, thinkMs: 200 })
process.stdin.on('data', () => gates.shift().open())
console.log(url, apiKey)`,

  'plain.mjs': `
import assert from 'node:assert/strict'
import { agUi } from 'turnline/ag-ui'
import { aex } from 'turnline/aex'
import { aiSdk } from 'turnline/ai-sdk'
import { buildTimeline } from 'turnline/core'
import { nah } from 'turnline/nah'
const text = 'Plain Node'
for (const [dialect, record] of [
  [aex, { type: 'TEXT_MESSAGE_CONTENT', sequence: 1, data: { messageId: 'm', text } }],
  [nah, { type: 'text-delta', text }],
  [agUi, { type: 'TEXT_MESSAGE_CHUNK', messageId: 'm', delta: text }],
  [aiSdk, { type: 'text-delta', id: 'm', delta: text }],
]) {
  const { items } = buildTimeline([record], dialect)
  assert.deepEqual(items.map((item) => item.text), [text], JSON.stringify(record))
}`,
}

const vite: App = {
  packages: [...common, ...pinned('vite', '@vitejs/plugin-react', 'typescript')],
  files: {
    // With no `skipLibCheck`, a type that an entry needs and the package does not bring is an error.
    'tsconfig.json': tsconfig({ allowImportingTsExtensions: true, types: ['node', 'vite/client'] }),
    'entries.ts': entries.map((name, index) => `export * as entry${index} from '${name}'`).join('\n'),
    'accounts.ts': accounts,
    'handler.ts': local(handler).replaceAll('@/accounts', './accounts.ts'),
    'support.tsx': example,
    'index.html': `<!doctype html><link rel="icon" href="data:,">
<div id="root" style="height: 90vh"></div><script type="module" src="/main.tsx"></script>`,
    'main.tsx': `
import { createRoot } from 'react-dom/client'
import { Support } from './support'
createRoot(document.getElementById('root')!).render(<Support userId="u1" />)`,
    'vite.config.mjs': `
import react from '@vitejs/plugin-react'
export default { plugins: [react()] }`,
    // Apart from the build's config, since the app is built before it has any server package.
    'preview.config.mjs': `
import { getRequestListener } from '@hono/node-server'
import { handler } from './handler.ts'
const mount = ({ middlewares }) => void middlewares.use('/agent', getRequestListener(handler))
export default { plugins: [{ name: 'agent', configurePreviewServer: mount }] }`,
  },
  build: ['tsc', 'vite build'],
  serve: 'vite preview --config preview.config.mjs --host 127.0.0.1 --port 0',
  example: '/',
}

const next: App = {
  // The TypeScript that new Next.js apps get, which is older than the kit's.
  packages: [...common, 'next@16.5.3', 'typescript@5.9.3'],
  files: {
    'tsconfig.json': tsconfig({ skipLibCheck: true }),
    'accounts.ts': accounts,
    'app/agent/[...path]/route.ts': local(route),
    'app/assistant.tsx': assistant,
    'app/page.tsx': local(page),
    'app/support/support.tsx': `'use client'\n${example}`,
    'app/support/page.tsx': `
import { Support } from './support'
export default function Page() {
  return <main style={{ height: '90vh' }}><Support userId="u1" /></main>
}`,
    'app/transcript/[id]/page.tsx': local(transcript),
    'app/layout.tsx': `
export const metadata = { icons: 'data:,' }
export default function Layout({ children }: { children: React.ReactNode }) {
  return <html lang="en"><body>{children}</body></html>
}`,
  },
  // The build checks the types.
  build: ['next build'],
  serve: 'next start --hostname 127.0.0.1 --port 0',
  example: '/support',
}

export const apps = { vite, next }
