import { type Scenario, scenario } from '../scenario.ts'
import { compact, say, tools, user } from '../steps.ts'
import { bash, dim, green, grep, read, sayLines } from './shop.ts'

/** An answer with a table, a list and code. */
export const comparison: Scenario = scenario(
  user('Compare our three caching options'),
  say("I'll read the proposal and measure all three on the catalogue."),
  tools(
    read(
      'docs/caching.md',
      '# Caching the catalogue',
      'Options: in-process LRU, Redis, CDN.',
      'A price change must show on all three instances within 5 seconds.',
    ),
    bash(
      'npm run bench:cache',
      dim('option   p95     hits  stale'),
      'lru      0.2 ms  71%   60 s',
      'redis    1.9 ms  94%   0.1 s',
      'cdn      14 ms   97%   30 s',
    ),
  ),
  sayLines(
    '## Use Redis',
    '',
    'It is the only option that shows a price change within the **5 seconds** you require.',
    '',
    '| Option | p95 | Hit rate | Stale for up to |',
    '| --- | ---: | ---: | ---: |',
    '| In-process LRU | 0.2 ms | 71% | 60 s |',
    '| **Redis** | 1.9 ms | 94% | 0.1 s |',
    '| CDN | 14 ms | 97% | 30 s |',
    '',
    '- **The LRU** is fastest, but each instance keeps its own copy, so prices can disagree.',
    '- **The CDN** purges too slowly for prices. It suits images, with a long [`Cache-Control`](https://developer.mozilla.org/docs/Web/HTTP/Headers/Cache-Control).',
    '',
    'Clear the entry wherever a price is written:',
    '',
    '```ts',
    'await db.products.update(id, { price })',
    'await redis.del(`product:${id}`)',
    '```',
  ),
)

/** Three calls at once, which finish out of order. */
export const parallelTools: Scenario = scenario(
  user('How is the project doing?'),
  say("I'll start by checking the state of the project."),
  tools(
    bash('git status --short --branch', '## main...origin/main'),
    bash('npm test', `Tests  ${green('214 passed')} ${dim('(214)')}`),
    grep('TODO', 'src/tax/client.ts:12:// TODO: add a timeout', 'src/orders/email.ts:30:// TODO: retry'),
  ),
  sayLines(
    '### The project is in good shape',
    '',
    'The tree is clean and all **214 tests** pass. Two loose ends are marked in the code:',
    '',
    '1. `src/tax/client.ts` has no timeout of its own, so a slow lookup holds up checkout.',
    '2. `src/orders/email.ts` gives up on a receipt after one try.',
    '',
    'I would take the first one next. It is a single line:',
    '',
    '```ts',
    'const response = await fetch(url, { signal: AbortSignal.timeout(2000) })',
    '```',
  ),
)

/** One call and a short answer. */
export const codeSearch: Scenario = scenario(
  user('Which routes change data?'),
  say("I'll get my bearings in the code first."),
  tools(
    grep(
      'router.post',
      "src/cart/routes.ts:9:router.post('/cart/items', addItem)",
      "src/cart/routes.ts:10:router.post('/cart/coupon', addCoupon)",
      "src/orders/routes.ts:6:router.post('/orders', createOrder)",
    ),
  ),
  sayLines(
    '### Three routes change data',
    '',
    '| Route | Handler | Safe to repeat |',
    '| --- | --- | --- |',
    '| `POST /cart/items` | `addItem` | No |',
    '| `POST /cart/coupon` | `addCoupon` | Yes |',
    '| `POST /orders` | `createOrder` | Yes, with a key |',
    '',
    '> A double click adds an item twice, because `addItem` is not [idempotent](https://developer.mozilla.org/docs/Glossary/Idempotent).',
    '',
    'Tell me which one to look at, and I will trace it from the request to the database.',
  ),
)

const STAGES = [
  [
    'Cart',
    'cart/items',
    'addItem',
    'stores product ids and quantities, never prices',
    'a product is withdrawn',
  ],
  ['Pricing', 'cart/totals', 'refreshTotals', 'works in whole cents and rounds once', 'a price has changed'],
  ['Coupons', 'cart/coupon', 'applyCoupon', 'takes one discount off before tax', 'the code has expired'],
  ['Tax', 'tax/client', 'quoteTax', 'asks the tax service for a rate by postcode', 'the service is slow'],
  ['Stock', 'stock/reserve', 'reserveStock', 'holds each item for ten minutes', 'the last unit is taken'],
  ['Payment', 'pay/charge', 'chargeCard', 'charges once per idempotency key', 'the card is declined'],
  ['Order', 'orders/create', 'createOrder', 'writes the order in one transaction', 'the hold has lapsed'],
  ['Receipt', 'orders/email', 'sendReceipt', 'queues the email after the commit', 'the queue is full'],
] as const

const sections = STAGES.flatMap(([title, file, entry, job, trouble], index) => [
  `## ${index + 1}. ${title}`,
  '',
  `\`${entry}\` ${job}. It lives in \`src/${file}.ts\`, and nothing else writes this part of the checkout.`,
  '',
  '```ts',
  `const outcome = await ${entry}(checkout)`,
  `if (!outcome.ok) return stopAt('${title.toLowerCase()}', outcome.reason)`,
  '```',
  '',
  `- **Stops when** ${trouble}.`,
  `- **Covered by** \`test/${file}.test.ts\`.`,
  '',
])

/** The context is compacted, and a long answer follows. */
export const compaction: Scenario = scenario(
  user('Give me the long tour of the checkout'),
  say("I'll read each stage of the checkout, then walk through them in order."),
  tools(
    ...STAGES.map(([, file, entry]) =>
      read(`src/${file}.ts`, `export async function ${entry}(checkout: Checkout): Promise<Outcome> {`, '  …'),
    ),
  ),
  compact(),
  sayLines(
    '# From cart to receipt',
    '',
    'An order passes through eight stages. Each either hands the checkout on or stops it with a reason.',
    '',
    ...sections,
    '## Where to look first',
    '',
    'Only **tax** and **payment** wait on another company, so start there when checkout is slow.',
  ),
)
