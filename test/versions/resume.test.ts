import { describe, expect, it } from 'vitest'
import { delta, finish, opened, pass, said, scripted, start } from '../ai-sdk/support.ts'

describe.each(['messages', 'records'] as const)('with `resume`, and %s stored', (keep) => {
  async function withOneTurn() {
    const server = scripted({ resume: true }, keep)
    const tab = await server.tab()
    await server.last().refuse(204)
    await tab.say('One')
    await server.last().close(start('first'), ...said('answer 1'), finish())
    async function reloadInto(...chunks: unknown[]) {
      tab.close()
      const reloaded = await server.tab()
      if (server.last().url.endsWith('/stream')) await server.last().close(...chunks)
      return reloaded
    }
    return { server, tab, reloadInto }
  }

  async function edit(written: unknown[]) {
    const { server, tab, reloadInto } = await withOneTurn()
    tab.send('Edit', { replaces: tab.timeline().items[0]?.messageId })
    await pass()
    await server.last().write(start('second'), ...written)
    const stored = server.saves.length
    tab.close()
    await pass()
    server.saves.length = stored
    return reloadInto(start('second'), ...said('answer 2'), finish())
  }

  it('picks up an edit that is reloaded in mid-answer', async () => {
    const reloaded = await edit([opened(), delta('ans')])
    expect(reloaded.view()).toEqual(['user: Edit', 'text: answer 2', 'succeeded'])
  })

  it('never puts an edit’s answer under the old prompt', async () => {
    const reloaded = await edit([])
    expect(reloaded.lines()).toEqual(
      keep === 'records' ? ['user: Edit', 'text: answer 2'] : ['user: One', 'text: answer 1'],
    )
  })

  it('does not bring back a turn that was deleted', async () => {
    const { server, tab, reloadInto } = await withOneTurn()
    await tab.say('hunter2')
    await server.last().write(start('second'), opened(), delta('hunter2 is'))
    await tab.stop()
    await tab.deleteVersion(tab.timeline().turns[1]!.id)
    const reloaded = await reloadInto(start('second'), ...said('hunter2 is weak'), finish())
    expect(reloaded.lines()).toEqual(['user: One', 'text: answer 1'])
    expect(JSON.stringify(server.saves.at(-1))).not.toContain('hunter2')
  })
})
