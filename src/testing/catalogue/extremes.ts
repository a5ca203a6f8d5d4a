import { type Scenario, scenario } from '../scenario.ts'
import { say, tools, user } from '../steps.ts'
import { bash, dim, green, sayLines } from './shop.ts'

/** A call whose output is 50,000 lines, about 3 MB. */
export const hugeOutput: Scenario = scenario(
  user("Show me today's access log"),
  tools({
    name: 'bash',
    input: { command: 'cat logs/access.log' },
    // Made on demand, so that importing the catalogue stays cheap.
    get output() {
      const line = (index: number) =>
        `${dim(`req_${100_000 + index}`)} GET /products/${(index * 7919) % 9412} ${green('200')} ${12 + (index % 83)} ms`
      return Array.from({ length: 50_000 }, (_, index) => line(index)).join('\n')
    },
  }),
  say('There were **50,000 requests**, and none of them failed.'),
)

/** Text that trips Markdown renderers up. */
export const hardMarkdown: Scenario = scenario(
  user('Draft the release notes'),
  sayLines(
    '# Release 4.2',
    '',
    'Shipping is $4, or $7 by express, and takes 2~3 days for 10~20 boxes. Set `$SHOP_ENV` first.[^env]',
    '',
    '`findOrders` now returns List<Order> for <user id>, with a page size in [0, 100).',
    '',
    '1. Upgrade',
    '   - [x] Run the migration',
    '   - [ ] Restart the workers',
    '     > They finish their current job first.',
    '2. ~~Clear the cache~~ No longer needed',
    '',
    '| Setting | Values | Note |',
    '| --- | --- | --- |',
    '| `mode` | `live` \\| `test` | Read at start<br>Never reloaded |',
    '| `webhook` | https://shop.example.com/hooks/payments/settled/with/a/very/long/path/that/must/wrap | Optional |',
    '',
    '````md',
    '```sh',
    'rm *.tmp && echo "a__b = 2 * n"',
    '```',
    '````',
    '',
    '![Orders per day](https://charts.example.com/orders.png)',
    '',
    '[^env]: It defaults to `development`.',
  ),
)

/** Arabic and Hebrew, mixed with code and numbers. */
export const rightToLeft: Scenario = scenario(
  user('أين طلبي رقم 4821؟'),
  tools(bash('orders show 4821', 'shipped, 2 items')),
  sayLines(
    'تم شحن طلبك **أمس**، وحالته الآن `shipped`.',
    '',
    '- الوصول المتوقع: يوم الخميس',
    '- عدد القطع: 2',
    '',
    '| المنتج | الكمية |',
    '| --- | ---: |',
    '| إبريق شاي | 1 |',
    '| كوب زجاجي | 1 |',
  ),
  user('אפשר לשנות את הכתובת?'),
  say('לצערי לא, כי החבילה כבר נשלחה. אפשר לבקש **איסוף מנקודת חלוקה** במקום.'),
)

/** Chinese, Japanese and Korean, with emphasis beside their punctuation. */
export const cjk: Scenario = scenario(
  user('这个版本可以发布吗？'),
  sayLines(
    '**结论：**可以发布。全部 214 个测试都已通过。',
    '',
    '1. 先部署到 `staging`',
    '2. 观察十分钟，再切换线上流量 🚀',
  ),
  user('日本語と韓国語でもお願いします。'),
  sayLines(
    '**「リリースできます」**が結論です。テストはすべて成功しました。',
    '',
    '**배포해도 됩니다.** 모든 테스트를 통과했습니다.',
  ),
)

/** 2,500 turns of four items each. */
export const tenThousandItems: Scenario = scenario(
  Array.from({ length: 2500 }, (_, index) => 1001 + index).flatMap((order) => [
    user(`Where is order ${order}?`),
    say('Checking.'),
    tools(bash(`orders show ${order}`, order % 3 ? 'shipped' : 'packing')),
    say(order % 3 ? 'It has **shipped**.' : 'It is being **packed**.'),
  ]),
)
