// Gzipped JavaScript that a Vite app's page loads from `dist/` before it can start. It fails over budget.
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { build, type Rolldown } from 'vite'
import { fromDist } from './dist.ts'
import { printTable } from './report.ts'

/** By entry, the names that an app imports from it. */
type Imports = Readonly<Record<string, string>>

interface App {
  readonly name: string
  readonly budget?: number
  readonly imports: Imports
  /** Matches the modules that it must not bring in. */
  readonly without: RegExp
}

const apps: readonly App[] = [
  {
    name: '`<Chat>` with the aex transport',
    budget: 114,
    without: /inspector|replay|readLog/,
    imports: { turnline: 'Chat, TurnlineProvider', 'turnline/aex': 'aexTransport' },
  },
  {
    name: 'The hooks with the aex transport',
    budget: 37,
    imports: { turnline: 'TurnlineProvider, useSessionEvents, useTurn', 'turnline/aex': 'aexTransport' },
    without: /components|markdown|micromark/,
  },
  {
    name: '`<Markdown>` alone',
    imports: { turnline: 'Markdown' },
    without: /dist\/(core|react|components)|zustand|tanstack/,
  },
]

const PAGE = join(import.meta.dirname, 'size.html')

/** A page that uses each import, so that none is dropped. */
function pageWith(imports: Imports): string {
  const lines = Object.entries(imports).flatMap(([entry, names]) => [
    `import { ${names} } from '${entry}'`,
    `console.log(${names})`,
  ])
  return `<script type="module">${lines.join('\n')}</script>`
}

/** The entry, and every chunk that it reaches through static imports. */
function eagerChunks(chunks: readonly Rolldown.OutputChunk[]): Rolldown.OutputChunk[] {
  const eager = new Set(chunks.filter((chunk) => chunk.isEntry))
  // A set's loop also visits what is added during it.
  for (const { imports } of eager) {
    for (const chunk of chunks) if (imports.includes(chunk.fileName)) eager.add(chunk)
  }
  return [...eager]
}

async function bundle(imports: Imports, external: RegExp) {
  const built = await build({
    configFile: false,
    logLevel: 'error',
    resolve: { alias: fromDist },
    plugins: [
      {
        name: 'page',
        resolveId: (id) => (id === PAGE ? id : null),
        load: (id) => (id === PAGE ? pageWith(imports) : null),
      },
    ],
    build: {
      write: false,
      // Vite adds this polyfill to every page, with or without the kit.
      modulePreload: { polyfill: false },
      rolldownOptions: { input: PAGE, external },
    },
  })
  const chunks = (built as Rolldown.RolldownOutput).output.filter((file) => file.type === 'chunk')
  const eager = eagerChunks(chunks)
  const modules = eager
    .flatMap((chunk) => Object.entries(chunk.modules))
    .filter(([, { renderedLength }]) => renderedLength)
  return {
    kB: eager.reduce((sum, chunk) => sum + gzipSync(chunk.code, { level: 9 }).length, 0) / 1000,
    modules: modules.map(([id]) => id),
  }
}

const rows = []
for (const { name, budget = Infinity, imports, without } of apps) {
  const { kB, modules } = await bundle(imports, /^(react|react-dom|@tanstack\/react-query)(\/|$)/)
  const withQuery = await bundle(imports, /^react(-dom)?(\/|$)/)
  const strays = modules.filter((id) => without.test(id))
  if (kB > budget) console.error(`${name} is over its budget of ${budget} kB.`)
  if (strays.length) console.error(`${name} brings in ${strays.join(', ')}.`)
  if (kB > budget || strays.length) process.exitCode = 1
  rows.push({
    Imports: name,
    kB: kB.toFixed(2),
    Budget: budget < Infinity ? budget : '',
    'With React Query': withQuery.kB.toFixed(1),
  })
}
printTable('Gzipped JavaScript', rows)
