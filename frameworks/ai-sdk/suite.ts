// What every framework must do behind `aiSdkTransport`, over a loopback socket.
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { getRequestListener } from '@hono/node-server'
import { aiSdkTransport } from 'turnline/ai-sdk'
import { expect, it, onTestFinished, vi } from 'vitest'
import { openTab } from '../../test/support/live.ts'
import { lines } from '../../test/support/records.ts'
import { createScript, type Script } from './script.ts'

interface Bank {
  balance(): Promise<number>
  pay(amount: number): Promise<string>
}

type CreateRoute = (script: Script, bank: Bank) => (request: Request) => Promise<Response>

async function connect(createRoute: CreateRoute) {
  const script = createScript()
  const bank = {
    balance: vi.fn<Bank['balance']>(async () => 42),
    pay: vi.fn<Bank['pay']>(async (amount) => `Paid ${amount}`),
  }
  const listener = getRequestListener(createRoute(script, bank), { overrideGlobalObjects: false })
  const server = createServer((request, response) => void listener(request, response))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/api/chat`
  const tab = openTab(aiSdkTransport({ url }), 'chat')
  const until = (...outcomes: string[]) =>
    expect.poll(() => [tab.outcomes(), tab.chips()]).toEqual([outcomes, []])
  const calls = () => tab.timeline().items.filter((item) => item.kind === 'tool')
  const lastPrompt = () => script.prompts.at(-1) ?? []

  /** Sends one more message, and checks that each call in what the model then gets has one result. */
  async function expectToGoOn(): Promise<void> {
    const earlier = tab.outcomes()
    tab.send('Hello')
    await until(...earlier, 'succeeded')
    const idsOf = (kind: string) =>
      lastPrompt().flatMap((entry) => (entry.kind === kind && 'id' in entry ? entry.id : []))
    expect(idsOf('result').sort()).toEqual([...new Set(idsOf('call'))].sort())
    expect(idsOf('call')).toHaveLength(calls().length)
    expect([lastPrompt().at(-1), tab.lines().at(-1)]).toEqual([
      { kind: 'user', text: 'Hello' },
      'text: Good day',
    ])
  }

  return { tab, until, calls, bank, script, lastPrompt, expectToGoOn }
}

export function testFramework(createRoute: CreateRoute): void {
  it('streams text, and gives the model the conversation so far', async () => {
    const { tab, until, lastPrompt, expectToGoOn } = await connect(createRoute)
    tab.send('Hi')
    await until('succeeded')
    await expectToGoOn()
    expect(tab.lines()).toEqual(['user: Hi', 'text: Good day', 'user: Hello', 'text: Good day'])
    expect(lastPrompt()).toMatchObject([{ text: 'Hi' }, { text: 'Good day' }, { text: 'Hello' }])
    expect(tab.timeline().diagnostics).toEqual([])
  })

  it('runs a tool once', async () => {
    const { tab, until, bank, expectToGoOn } = await connect(createRoute)
    tab.send('Balance')
    await until('succeeded')
    expect(tab.lines()).toEqual(['user: Balance', 'balance succeeded: 42', 'text: Done'])
    await expectToGoOn()
    expect([bank.balance.mock.calls.length, tab.timeline().diagnostics]).toEqual([1, []])
  })

  it('shows what is to be approved, and runs it once, after the approval', async () => {
    const { tab, until, calls, bank, expectToGoOn } = await connect(createRoute)
    tab.send('Pay')
    await until('awaiting-approval')
    expect(calls()).toMatchObject([{ name: 'pay', input: { amount: 5 }, status: 'awaiting-approval' }])
    expect(bank.pay).not.toHaveBeenCalled()
    await tab.respond({ approved: true })
    await until('succeeded')
    expect([calls(), tab.lines().at(-1)]).toMatchObject([
      [{ status: 'succeeded', output: 'Paid 5' }],
      'text: Done',
    ])
    await expectToGoOn()
    expect([bank.pay.mock.calls, tab.timeline().diagnostics]).toEqual([[[5]], []])
  })

  it.for([undefined, 'Too much'])(
    'never runs what is denied (reason: %s), and tells the model',
    async (reason) => {
      const { tab, until, calls, bank, lastPrompt, expectToGoOn } = await connect(createRoute)
      tab.send('Pay')
      await until('awaiting-approval')
      await tab.respond({ approved: false, reason })
      await until('succeeded')
      expect([calls(), tab.lines().at(-1)]).toMatchObject([[{ status: 'denied' }], 'text: Done'])
      expect(lastPrompt().at(-1)).toMatchObject({
        kind: 'result',
        text: expect.stringMatching(/denied|not approved|Too much/),
      })
      await expectToGoOn()
      expect([bank.pay.mock.calls, tab.timeline().diagnostics]).toEqual([[], []])
    },
  )

  it.for([5, 7])(
    'runs only the payment of %i, when that is the one of two that is approved',
    async (amount) => {
      const { tab, calls, bank, expectToGoOn } = await connect(createRoute)
      const isAtRest = () => ['awaiting-approval', 'succeeded'].includes(tab.outcomes()[0] ?? '')
      const waiting = () =>
        calls().find(
          ({ status, approval }) => status === 'awaiting-approval' && approval?.approved === undefined,
        )
      tab.send('Pay twice')
      // A framework may ask about both at once, or about one after the other.
      for (let answers = 0; answers < 2; answers++) {
        await expect.poll(() => isAtRest() && waiting()).toBeTruthy()
        const { toolCallId, input } = waiting() ?? expect.unreachable()
        await tab.respond({ toolCallId, approved: (input as { amount: number }).amount === amount })
      }
      await expect.poll(tab.outcomes).toEqual(['succeeded'])
      expect(calls().map(({ status }) => status)).toEqual(
        amount === 5 ? ['succeeded', 'denied'] : ['denied', 'succeeded'],
      )
      await expectToGoOn()
      expect(bank.pay.mock.calls).toEqual([[amount]])
    },
  )

  it('runs a tool once that was called beside one that needs an approval', async () => {
    const { tab, until, calls, bank, expectToGoOn } = await connect(createRoute)
    tab.send('Both')
    await until('awaiting-approval')
    await tab.respond({ approved: true })
    await until('succeeded')
    expect(lines({ items: calls() })).toEqual(['balance succeeded: 42', 'pay succeeded: Paid 5'])
    await expectToGoOn()
    expect([bank.balance.mock.calls.length, bank.pay.mock.calls.length]).toEqual([1, 1])
  })

  it('stops the model in mid-text, and goes on', async () => {
    const { tab, until, script, expectToGoOn } = await connect(createRoute)
    tab.send('Ramble')
    await expect.poll(tab.lines).toContain('text: Well▍')
    await tab.cancel()
    await until('cancelled')
    await expect.poll(script.aborts).toBe(1)
    await expectToGoOn()
    expect(tab.lines().slice(0, 2)).toEqual(['user: Ramble', 'text: Well'])
  })

  it('does not run a tool again that was stopped at its work', async () => {
    const { tab, until, bank, expectToGoOn } = await connect(createRoute)
    bank.balance.mockReturnValue(new Promise(() => {}))
    tab.send('Balance')
    await expect.poll(() => bank.balance.mock.calls.length).toBe(1)
    await expect.poll(tab.lines).toContain('balance running')
    await tab.cancel()
    await until('cancelled')
    await expectToGoOn()
    expect(bank.balance).toHaveBeenCalledOnce()
  })

  it('never runs a call that was stopped at its approval', async () => {
    const { tab, until, bank, expectToGoOn } = await connect(createRoute)
    tab.send('Pay')
    await until('awaiting-approval')
    await tab.cancel()
    await until('cancelled')
    await expectToGoOn()
    expect(bank.pay).not.toHaveBeenCalled()
  })
}
