import { defaultAgent, notice, say, type Step, tools } from 'turnline/testing'
import type { Call, TurnSoFar } from './script.ts'

const progress = (done: number) =>
  notice({
    type: 'data',
    name: 'checklist',
    value: {
      title: 'Release 2.4',
      done,
      items: ['Tests pass', 'Changelog is complete', 'Migrations are safe'],
    },
  })

const review: Omit<Call, 'id'> = {
  name: 'delegate',
  input: { description: 'Review the migrations' },
  steps: [
    tools({
      name: 'read',
      input: { path: 'migrations/0042_orders_index.sql' },
      output: 'create index concurrently orders_by_customer on orders (customer_id);',
    }),
    say('There is one migration. It builds its index `concurrently`, so orders can still be written.'),
  ],
  output: 'Safe to run while the shop is open.',
}

const release = [
  say("I'll go through the release checklist."),
  progress(0),
  tools({ name: 'bash', input: { command: 'npm test' }, output: 'Tests  214 passed (214)' }),
  progress(1),
  tools({ name: 'read', input: { path: 'CHANGELOG.md' }, output: '## 2.4\n- Order history loads faster' }),
  progress(2),
  tools(review),
  progress(3),
  say('**2.4 is ready.** Its one migration takes no lock that blocks writes, so it can go out at any hour.'),
  notice({
    type: 'source',
    title: 'PostgreSQL: CREATE INDEX',
    url: 'https://www.postgresql.org/docs/current/sql-createindex.html',
  }),
]

function timeZone({ turn, calls }: TurnSoFar): Step[] {
  const id = `zone-${turn}`
  return [
    say('Only your browser knows that, so I will ask it.'),
    tools({ id, name: 'read_time_zone' }),
    say(`Your browser is set to **${String(calls.get(id)?.output)}**.`),
  ]
}

/** `defaultAgent`, and what only these two backends can do. */
export function showcaseAgent(prompt: string, turn: TurnSoFar): readonly Step[] {
  if (turn.files.length) {
    const names = turn.files.map((name) => `\`${name}\``).join(', ')
    return [say(`I received ${names}. I only follow a script, so it takes a real model to read attachments.`)]
  }
  if (/\btime ?zone/i.test(prompt)) return timeZone(turn)
  return /\brelease\b/i.test(prompt) ? release : defaultAgent(prompt)
}
