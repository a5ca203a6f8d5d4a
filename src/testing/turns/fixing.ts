import type { Step } from '../script.ts'
import { bash, dim, edit, failing, green, grep, read, red, say, tools } from './steps.ts'

export function flakyTest(): Step[] {
  const repeat = 'npm test -- checkout --repeat 50'
  return [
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
    say(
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
  ]
}

export function failedUpgrade(): Step[] {
  return [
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
    { type: 'fail', failureClass: 'transient-provider', message: 'The model provider is overloaded.' },
  ]
}

export function unfinishedMigration(): Step[] {
  const migrate = (path: string) =>
    tools(edit(path, "import { log } from '../legacy/log'", "import { log } from '../telemetry'"))
  return [
    say("I'll move the remaining modules off the old logger, one at a time."),
    tools(bash('grep -rl legacy/log src | wc -l', '41')),
    ...['src/cart/items.ts', 'src/cart/totals.ts', 'src/orders/create.ts'].map(migrate),
    {
      type: 'limit',
      limit: 'steps',
      wrapUp: 'I am out of steps with **3 of 41** modules moved. The other 38 need the same one-line change.',
    },
  ]
}
