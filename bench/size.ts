// Gzipped JavaScript that an app gets from `dist/`, without lazy chunks. It fails over budget.
import { gzipSync } from 'node:zlib'
import { build, type Rolldown } from 'vite'
import { fromDist } from './dist.ts'
import { printTable } from './report.ts'

const transport = `export { aexTransport } from 'turnline/aex'`
const apps = [
  {
    name: '`<Chat>` with the aex transport',
    budget: 110,
    without: /inspector|replay|readLog/,
    code: `export { Chat, TurnlineProvider } from 'turnline'\n${transport}`,
  },
  {
    name: 'The hooks with the aex transport',
    budget: 32,
    code: `export { TurnlineProvider, useSessionEvents, useTurn } from 'turnline'\n${transport}`,
    without: /components|markdown|micromark/,
  },
  {
    name: '`<Markdown>` alone',
    code: `export { Markdown } from 'turnline'`,
    without: /dist\/(core|react|components)|zustand|tanstack/,
  },
]

async function bundle(code: string, external: RegExp) {
  const built = await build({
    configFile: false,
    logLevel: 'error',
    resolve: { alias: fromDist },
    plugins: [
      {
        name: 'app',
        resolveId: (id) => (id === 'app' ? id : null),
        load: (id) => (id === 'app' ? code : null),
      },
    ],
    build: {
      write: false,
      modulePreload: false,
      rolldownOptions: { input: 'app', external, preserveEntrySignatures: 'strict' },
    },
  })
  const chunks = (built as Rolldown.RolldownOutput).output.filter((file) => file.type === 'chunk')
  const eager = chunks.filter((chunk) => !chunk.isDynamicEntry)
  const modules = eager
    .flatMap((chunk) => Object.entries(chunk.modules))
    .filter(([, { renderedLength }]) => renderedLength)
  return {
    kB: eager.reduce((sum, chunk) => sum + gzipSync(chunk.code, { level: 9 }).length, 0) / 1000,
    modules: modules.map(([id]) => id),
  }
}

const rows = []
for (const { name, budget = Infinity, code, without } of apps) {
  const { kB, modules } = await bundle(code, /^(react|react-dom|@tanstack\/react-query)(\/|$)/)
  const withQuery = await bundle(code, /^react(-dom)?(\/|$)/)
  const strays = modules.filter((id) => without?.test(id))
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
