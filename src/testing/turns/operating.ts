import type { Step } from '../script.ts'
import { bash, dim, green, say, tools } from './steps.ts'

export function stagingDeploy(): Step[] {
  const release = bash(
    './scripts/deploy.sh staging',
    `Built shop:7c41e9a ${dim('in 38s')}`,
    `${green('✓')} 3 of 3 instances healthy`,
  )
  return [
    say("First I'll check what would go out, and that it passes."),
    tools(
      bash('git log --oneline staging..HEAD', '7c41e9a Wait for totals after applying a coupon'),
      bash('npm test', `Tests  ${green('214 passed')} ${dim('(214)')}`),
    ),
    say('One commit, and the tests pass. Staging is shared, so the next command needs your approval.'),
    tools({ ...release, needsApproval: true }),
    tools(bash('npm run smoke -- staging', ...['sign in', 'add to cart', 'pay with a coupon'].map(passed))),
    say(
      '**`7c41e9a` is live on [staging](https://staging.example.com).** All three instances are healthy and the smoke tests pass.',
      '',
      'To roll back:',
      '',
      '```sh',
      './scripts/deploy.sh staging --previous',
      '```',
    ),
  ]
}

export function errorReport(): Step[] {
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
  return [
    say("I'll count last week's errors by kind, with the week before for comparison."),
    tools(
      bash('logs count --by error --week -1', 'TaxTimeout 251', 'CardDeclined 118', 'StockConflict 43'),
      bash('logs count --by error --week -2', 'CardDeclined 121', 'TaxTimeout 96', 'StockConflict 51'),
    ),
    tools(bash('logs peak --error TaxTimeout --week -1', 'Tuesday 18:00-20:00  187 of 251')),
    { type: 'file', name: 'error-report.md', contentType: 'text/markdown', content: `${findings}\n` },
    say(findings, '', 'The report is saved as `error-report.md`.'),
    { type: 'result', value: { total: 412, weekBefore: 268, top: { error: 'TaxTimeout', count: 251 } } },
  ]
}

function passed(check: string): string {
  return `${green('✓')} ${check}`
}
