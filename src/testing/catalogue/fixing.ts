import { type Scenario, scenario } from '../scenario.ts'
import { fail, limit, say, tools, user } from '../steps.ts'
import { bash, dim, edit, failing, green, grep, read, red, sayLines } from './shop.ts'

const repeat = 'npm test -- checkout --repeat 50'

/** The agent reproduces a fault, reads, edits and tests. */
export const codingRun: Scenario = scenario(
  user('Why is the checkout test flaky?'),
  say("I'll run it enough times to catch a failure, then read the code behind it."),
  tools(
    failing(
      bash(
        repeat,
        `${red('✗')} checkout › applies a coupon to the total ${dim('(runs 9, 23, 31, 44)')}`,
        '',
        `  Expected: ${green('"$72.00"')}`,
        `  Received: ${red('"$80.00"')}`,
        dim('  at test/checkout.test.ts:18'),
        '',
        `Tests  ${red('4 failed')} | ${green('46 passed')} ${dim('(50)')}`,
      ),
    ),
  ),
  say('Four runs in fifty see the price from before the coupon. That looks like a race.'),
  tools(
    read(
      'src/cart/coupon.ts',
      'export async function applyCoupon(cart: Cart, code: string) {',
      '  cart.coupon = await coupons.find(code)',
      '  refreshTotals(cart)',
      '  return cart',
      '}',
    ),
    grep(
      'refreshTotals',
      'src/cart/totals.ts:7:export async function refreshTotals(cart: Cart) {',
      'src/cart/items.ts:21:  await refreshTotals(cart)',
      'src/cart/coupon.ts:3:  refreshTotals(cart)',
    ),
  ),
  tools(
    edit(
      'src/cart/coupon.ts',
      '  refreshTotals(cart)\n  return cart',
      '  await refreshTotals(cart)\n  return cart',
    ),
  ),
  tools(
    bash(
      repeat,
      `${green('✓')} checkout › applies a coupon to the total`,
      '',
      `Tests  ${green('50 passed')} ${dim('(50)')}`,
    ),
  ),
  sayLines(
    '## A missing `await`',
    '',
    'The test was right. `applyCoupon` returned **before the totals were refreshed**, so a slow tax lookup left the old price on screen.',
    '',
    '```ts',
    'cart.coupon = await coupons.find(code)',
    'await refreshTotals(cart) // was not awaited',
    'return cart',
    '```',
    '',
    '| 50 runs | Passed | Failed |',
    '| --- | ---: | ---: |',
    '| Before | 46 | 4 |',
    '| After | 50 | 0 |',
    '',
    '- Customers could hit the same race, so this is worth shipping soon.',
    '- The [no-floating-promises](https://typescript-eslint.io/rules/no-floating-promises/) lint rule would catch the next one.',
  ),
)

/** The turn fails partway. */
export const failed: Scenario = scenario(
  user('Try the payments upgrade'),
  say("I'll try the payments upgrade that is waiting in the backlog."),
  tools(
    failing(
      bash(
        'npm install @shop/payments@5',
        `${red('npm error')} code ERESOLVE`,
        `${red('npm error')} @shop/payments@5.0.0 needs @shop/money@^3, found 2.8.1`,
      ),
    ),
  ),
  say('Version 5 needs a newer `@shop/money`. Before changing that too, I will check what depends on it.'),
  fail('The model provider is overloaded.', 'transient-provider'),
)

const migrate = (path: string) =>
  tools(edit(path, "import { log } from '../legacy/log'", "import { log } from '../telemetry'"))

/** The agent runs out of steps, and wraps up. */
export const limitReached: Scenario = scenario(
  user('Move everything off the old logger'),
  say("I'll move the remaining modules off the old logger, one at a time."),
  tools(bash('grep -rl legacy/log src | wc -l', '41')),
  ...['src/cart/items.ts', 'src/cart/totals.ts', 'src/orders/create.ts'].map(migrate),
  limit(
    'steps',
    'I am out of steps with **3 of 41** modules moved. The other 38 need the same one-line change.',
  ),
)

/** A call fails, and the agent finds another way. */
export const toolFailure: Scenario = scenario(
  user('Add the gift message column'),
  tools(
    failing(
      bash(
        'npm run migrate',
        `${red('error')} connect ECONNREFUSED 127.0.0.1:5432`,
        dim('  at db/connect.ts:14'),
      ),
    ),
  ),
  say('The database is not running. I will start it and try again.'),
  tools(bash('npm run db:start && npm run migrate', 'Database ready', `${green('✓')} 0042_gift_message`)),
  say('`orders.gift_message` is there now. It may be empty, so old orders are unchanged.'),
)
