import { type Scenario, scenario } from '../scenario.ts'
import { approve, deny, file, result, say, steer, tools, user, wait, fail } from '../steps.ts'
import { bash, dim, edit, green, grep, sayLines } from './shop.ts'

const release = bash(
  './scripts/deploy.sh staging',
  `Built shop:7c41e9a ${dim('in 38s')}`,
  `${green('✓')} 3 of 3 instances healthy`,
)

/** A command waits for approval, and gets it. */
export const approvalGiven: Scenario = scenario(
  user('Deploy this to staging'),
  say("First I'll check what would go out, and that it passes."),
  tools(
    bash('git log --oneline staging..HEAD', '7c41e9a Wait for totals after applying a coupon'),
    bash('npm test', `Tests  ${green('214 passed')} ${dim('(214)')}`),
  ),
  say('One commit, and the tests pass. Staging is shared, so the next command needs your approval.'),
  tools({ ...release, needsApproval: 'Staging is shared with the support team.' }),
  approve(),
  tools(bash('npm run smoke -- staging', ...['sign in', 'add to cart', 'pay with a coupon'].map(passed))),
  sayLines(
    '**`7c41e9a` is live on [staging](https://staging.example.com).** All three instances are healthy and the smoke tests pass.',
    '',
    'To roll back:',
    '',
    '```sh',
    './scripts/deploy.sh staging --previous',
    '```',
  ),
)

const findings = [
  "## Last week's errors",
  '',
  'There were **412 errors**, up from 268 the week before. One cause explains the rise.',
  '',
  '| Error | Count | Week before | Where |',
  '| --- | ---: | ---: | --- |',
  '| `TaxTimeout` | 251 | 96 | Checkout |',
  '| `CardDeclined` | 118 | 121 | Payment |',
  '| `StockConflict` | 43 | 51 | Cart |',
  '',
  '### What to do',
  '',
  '1. Cache tax rates by postcode. Most timeouts came during the Tuesday sale.',
  '2. Log `CardDeclined` as a warning, since it is not a fault in the shop.',
].join('\n')

/** An output file and a structured result. */
export const report: Scenario = scenario(
  user("Write a report on last week's errors"),
  say("I'll count last week's errors by kind, with the week before for comparison."),
  tools(
    bash('logs count --by error --week -1', 'TaxTimeout 251', 'CardDeclined 118', 'StockConflict 43'),
    bash('logs count --by error --week -2', 'CardDeclined 121', 'TaxTimeout 96', 'StockConflict 51'),
  ),
  tools(bash('logs peak --error TaxTimeout --week -1', 'Tuesday 18:00-20:00  187 of 251')),
  file({ name: 'error-report.md', contentType: 'text/markdown', content: `${findings}\n` }),
  sayLines(findings, '', 'The report is saved as `error-report.md`.'),
  result({ total: 412, weekBefore: 268, top: { error: 'TaxTimeout', count: 251 } }),
)

/** A command waits for approval, and is refused. */
export const approvalDenied: Scenario = scenario(
  user('Clear out the abandoned carts'),
  say('There are 18,204 carts that nobody has touched for 90 days. Deleting them cannot be undone.'),
  tools({
    ...bash(`psql -c "delete from carts where updated_at < now() - interval '90 days'"`, 'DELETE 18204'),
    needsApproval: 'This deletes rows in production.',
  }),
  deny('Marketing still needs these.'),
  say(
    'Nothing was deleted. I can move them to an archive table instead, where marketing can still read them.',
  ),
)

const renaming = [
  user('Rename coupon to discount everywhere'),
  say("I'll find each use first."),
  tools(grep('coupon', 'src/cart/coupon.ts:1', 'src/cart/routes.ts:10', 'src/api/v1/cart.ts:22')),
  steer('Leave the public API as it is'),
  wait(1200),
]

/** A message sent during the turn reaches the agent at its next step. */
export const steerDelivered: Scenario = scenario(
  renaming,
  tools(
    edit(
      'src/cart/routes.ts',
      "import { addCoupon } from './coupon'",
      "import { addDiscount } from './discount'",
    ),
  ),
  say('Renamed inside `src/cart`. The public API still says `coupon`, as you asked.'),
)

/** The turn dies with a message still waiting. */
export const steerUndelivered: Scenario = scenario(renaming, fail('The sandbox stopped responding.'))

function passed(check: string): string {
  return `${green('✓')} ${check}`
}
