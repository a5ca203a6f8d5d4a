import { type Scenario, scenario } from '../scenario.ts'
import { cancel, cost, disconnect, limit, say, suspend, think, tools, user, wait } from '../steps.ts'
import { bash, read, sayLines } from './shop.ts'

const refunds = [
  user('How long do refunds take?'),
  say('Card refunds reach the customer in **3 to 5 working days**. Store credit is there at once.'),
]

/** One prompt and one answer. */
export const firstPrompt: Scenario = scenario(refunds)

/** The agent thinks before it answers. */
export const reasoning: Scenario = scenario(
  user('Is 20% off and then $10 off the same as the other way round?'),
  think(
    'Take an $80 cart. The percentage first gives 64, and then 54. The ten dollars first gives 70, and then 56. ',
    'The gap is 20% of $10, whatever the cart holds.',
  ),
  say(
    'No. Taking the percentage first is always **$2 cheaper**: an $80 cart comes to $54 that way, and $56 the other.',
  ),
)

/** The user stops the answer in mid-sentence. */
export const cancelled: Scenario = scenario(
  user('Explain how stock is reserved'),
  tools(read('src/stock/reserve.ts', 'export const HOLD_MINUTES = 10')),
  say('Each item is held for ten minutes from the start of checkout. If the payment has not'),
  cancel(),
)

/** The user stops the turn while a command runs. */
export const interrupted: Scenario = scenario(
  user('Run the end-to-end tests'),
  say('This takes about twenty minutes.'),
  tools({ ...bash('npm run test:e2e'), duration: Infinity }),
  wait(8000),
  cancel(),
)

/** Time runs out in the middle of a table. */
export const timedOut: Scenario = scenario(
  user('List the slowest routes'),
  tools(bash('logs slowest --limit 5', '/checkout 1840', '/search 920', '/orders 610')),
  sayLines(
    'These were the slowest in the last hour:',
    '',
    '| Route | p95 | Likely cause |',
    '| --- | ---: | --- |',
    '| `/checkout` | 1,840 ms | The tax lookup |',
    '| `/search` | 920 ms | A missing',
  ),
  limit('time'),
)

/** The turn is set aside, and can be resumed. */
export const suspended: Scenario = scenario(
  user('Rebuild the search index tonight'),
  say('The new index is ready. I will wait for the quiet hours before switching to it.'),
  suspend('Switch to the new index now?'),
)

/** The turn is over, and the service has yet to say what it cost. */
export const costPending: Scenario = scenario(refunds, cost('pending'))

/** The cost comes a moment after the turn, and is less than a cent. */
export const costSettled: Scenario = scenario(refunds, cost('pending'), cost(0.0004))

/** The service reports tokens, and no cost. */
export const costUnavailable: Scenario = scenario(refunds, cost('unavailable'))

/** The connection drops during a turn, and comes back. */
export const reconnect: Scenario = scenario(
  user('Is the nightly import done?'),
  say('Let me look at the job.'),
  disconnect(),
  tools(bash('jobs status import', 'finished 04:12, 9,412 products, 0 rejected')),
  say('Yes. It finished at 04:12 with all **9,412 products**.'),
)
