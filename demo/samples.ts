import { createAex } from 'turnline/aex'
import type { LocalServer } from 'turnline/testing/server'

const SAMPLES = {
  reporting: ['Write a report on last week’s errors'],
  limited: ['Tidy the logging, up to your step limit'],
  waiting: ['Deploy the fix to staging'],
  failing: [
    'Why is the checkout test flaky?',
    'Compare our three caching options',
    'Upgrade the payments library, even if it fails',
  ],
}

/** Has the scripted agent hold a few conversations, so that the console has something to show. */
export async function addSamples({ url, apiKey }: LocalServer, owners: Map<string, string>) {
  const aex = createAex({ baseUrl: url, apiKey })
  const config = { model: 'scripted', provider: 'anthropic', apiKeys: { anthropic: 'not-a-real-key' } }
  await Promise.all(
    Object.entries(SAMPLES).map(async ([owner, prompts]) => {
      const session = await aex.openSession(config)
      owners.set(session.id, owner)
      for (const prompt of prompts) await session.send(prompt, { await: 'park' }).done()
    }),
  )
}
