import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { createWriter } from './answers.ts'
import { median, printTable, round } from './report.ts'
import { startSite } from './site.ts'

const { values: args } = parseArgs({
  options: {
    rounds: { type: 'string', default: '3' },
    seed: { type: 'string', default: '1' },
    workloads: { type: 'string', default: '' },
    contenders: { type: 'string', default: '' },
    answers: { type: 'string' },
  },
})

interface Stage {
  readonly name: string
  readonly text: string
  readonly rate?: number
  readonly target?: number
}

interface Workload {
  readonly contenders: string[]
  readonly stages: Stage[]
  readonly prefix?: string
  readonly history?: number
  readonly query?: string
}

const OURS = ['turnline', 'turnline-highlighted']
const KITS = ['ai-sdk', 'assistant-ui', 'assistant-ui-streamdown']
const ALL = [...OURS, 'floor', ...KITS, 'incremark', 'markstream', 'react-markdown']
const isPeer = (contender: string) => contender !== 'floor' && !OURS.includes(contender)
const write = createWriter(Number(args.seed))

const tail = (name: string, text: string, target?: number, contenders = ALL): Workload => ({
  contenders,
  prefix: text.slice(0, -10_000),
  stages: [{ name, text: text.slice(-10_000), target }],
})
const awkward = (name: string, text: string) => tail(name, text, undefined, ['turnline-highlighted'])

function realAnswers(folder: string): Workload {
  const files = readdirSync(folder).filter(
    (name) => /\.(json|md)$/.test(name) && !name.endsWith('-answers.json'),
  )
  const texts = files
    .map((name) => readFileSync(join(folder, name), 'utf8'))
    .map((text, index) => (files[index]!.endsWith('.md') ? text : JSON.parse(text).join('')))
  return {
    contenders: ALL,
    stages: [{ name: 'Real answers, 20 KB', text: texts.join('\n\n').slice(0, 20_000) }],
  }
}

const workloads: Workload[] = [
  {
    contenders: ALL,
    stages: [
      { name: '20 KB mixed answer', text: write.mixed(20_000), target: 2 },
      {
        name: 'The same, then 2 KB at 100 tokens/s',
        text: `\n\n${write.mixed(2000)}`.slice(0, 2000),
        rate: 100,
        target: 2,
      },
    ],
  },
  tail('Last 10 KB of a 100 KB answer', write.mixed(100_000), 3),
  tail('Last 10 KB of a 1,500-line code block', write.code(1500), 4),
  tail('Last 10 KB of a 300-row table', write.table(300), 3),
  tail('Last 10 KB of a 500-item list', write.list(500), 3),
  {
    contenders: [...OURS, 'floor', 'ai-sdk', 'ai-sdk-windowed', 'assistant-ui'],
    history: 10_000,
    stages: [
      {
        name: '2 KB at 100 tokens/s after 10,000 messages',
        text: write.mixed(2000).slice(0, 2000),
        rate: 100,
        target: 2,
      },
    ],
  },
  ...(args.answers ? [realAnswers(args.answers)] : []),
  awkward('Awkward: a 50 KB paragraph', write.paragraph(50_000)),
  awkward('Awkward: 500 items nested in one', `- Findings\n${write.list(500, '  - ')}`),
  awkward('Awkward: a 50 KB quote', write.quote(50_000)),
  awkward('Awkward: a 100 KB line of code', write.codeLine(100_000)),
  {
    contenders: ['turnline-highlighted'],
    query: 'tools',
    stages: [{ name: 'Awkward: 500 tool calls in one turn', text: 'done'.repeat(500), rate: 100 }],
  },
  {
    contenders: ['turnline-highlighted'],
    query: 'sessions=4',
    stages: [{ name: 'Awkward: four sessions at once', text: write.mixed(20_000) }],
  },
]
  .filter(({ stages }) => new RegExp(args.workloads).test(stages[0]!.name))
  .map((workload) => ({
    ...workload,
    contenders: workload.contenders.filter((name) => new RegExp(args.contenders).test(name)),
  }))

const site = await startSite([...new Set(workloads.flatMap(({ contenders }) => contenders))])
const samples: { stage: string; contender: string; ms: number; fps?: number; mb?: number }[] = []

async function run({ stages, prefix = '', history = 0, query }: Workload, contender: string) {
  const { page, cdp, metrics } = await site.open(contender, query)
  await page.evaluate((count) => bench.prepare(count), history)
  await cdp.send('HeapProfiler.collectGarbage')
  const openMs = await page.evaluate((hasHistory) => bench.open(hasHistory), history > 0)
  if (history) {
    await cdp.send('HeapProfiler.collectGarbage')
    samples.push({ stage: 'open', contender, ms: openMs, mb: (await metrics()).JSHeapUsedSize! / 1e6 })
  }
  await page.evaluate((text) => bench.begin(text), prefix)
  if (process.env.PROFILE) await cdp.send('Profiler.enable').then(() => cdp.send('Profiler.start'))
  for (const { name, text, rate = 1000 } of stages) {
    const before = await metrics()
    const { painted, seconds } = await page.evaluate(([text, rate]) => bench.stream(text, rate), [
      text,
      rate,
    ] as const)
    const after = await metrics()
    const perFrame = (metric: string) => ((after[metric]! - before[metric]!) * 1000) / painted
    samples.push({ stage: name, contender, ms: perFrame('TaskDuration'), fps: painted / seconds })
    const parts = ['Task', 'Script', 'RecalcStyle', 'Layout'].map(
      (part) => `${part} ${round(perFrame(`${part}Duration`))}`,
    )
    console.error(`${name}, ${contender}: ${parts.join(', ')} ms at ${round(painted / seconds)} fps`)
  }
  if (process.env.PROFILE)
    writeFileSync(process.env.PROFILE, JSON.stringify((await cdp.send('Profiler.stop')).profile))
  const answer = query === 'tools' ? '' : prefix + stages.map(({ text }) => text).join('')
  const missing = await page.evaluate((answer) => bench.finish(answer), answer)
  if (missing) {
    console.error(`${contender} does not show the whole answer: "${missing}" is missing.`)
    process.exitCode = 1
  }
  await page.close()
}

/** A peer that took over twice the best peer's time in the first round is not run again, which halves the wait. */
function isOutOfTheRace({ stages }: Workload, contender: string) {
  return stages.every(({ name }) => {
    const peers = samples.filter((sample) => sample.stage === name && isPeer(sample.contender))
    const first = (peer: string) => peers.find((sample) => sample.contender === peer)?.ms ?? 0
    return first(contender) > 2 * Math.min(...peers.map((sample) => first(sample.contender)))
  })
}

// The first page of a browser is slow, whoever's it is.
await run({ contenders: [], stages: [] }, workloads[0]!.contenders[0]!)
for (let round = 0; round < Number(args.rounds); round++) {
  for (const workload of workloads) {
    const contenders = workload.contenders.filter(
      (contender) => !round || !isOutOfTheRace(workload, contender),
    )
    for (const contender of contenders) await run(workload, contender)
  }
}
await site.close()

function result(stage: string, contender: string) {
  const own = samples.filter((sample) => sample.stage === stage && sample.contender === contender)
  const [ms, fps, mb] = (['ms', 'fps', 'mb'] as const).map((field) =>
    median(own.map((sample) => sample[field] ?? 0)),
  )
  return { contender, ms: ms!, fps: fps!, mb: mb! }
}

const rows = workloads.flatMap(({ stages, contenders }) =>
  stages.map(({ name, target }) => {
    const results = contenders.map((contender) => result(name, contender))
    // A peer's figure counts even below 55 frames a second, which can only favour the peer.
    const best = Math.min(...results.filter(({ contender }) => isPeer(contender)).map(({ ms }) => ms))
    const ours = results.find(({ contender }) => contender === 'turnline')
    const ratio = ours && best < Infinity ? best / ours.ms : undefined
    const cells = results.map(({ contender, ms, fps }) => [
      contender,
      `${round(ms)}${fps < 55 || !target ? ` (${round(fps)} fps)` : ''}`,
    ])
    const met = target && ratio && `${target}x, ${ratio >= target && ours!.fps >= 55 ? 'met' : 'missed'}`
    return {
      Workload: name,
      'Over the best peer': ratio && `${round(ratio)}x`,
      Target: met,
      ...Object.fromEntries(cells),
    }
  }),
)
printTable(`Main-thread milliseconds per painted frame, in Chromium ${site.version}`, rows)

const opened = workloads
  .filter(({ history }) => history)
  .flatMap(({ contenders }) => contenders.filter((name) => name !== 'floor'))
printTable(
  'Opening 10,000 messages',
  opened.map((contender) => {
    const { ms, mb } = result('open', contender)
    return {
      Contender: contender,
      ms: round(ms),
      'Heap MB': round(mb),
      'Times turnline': round(ms / result('open', opened[0]!).ms),
    }
  }),
)
