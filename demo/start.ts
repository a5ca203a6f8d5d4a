import { addSamples } from './samples.ts'
import { buildPage, startDemo } from './server.ts'

const {
  PORT = '5180',
  AEX_API_KEY,
  AEX_BASE_URL,
  AEX_MODEL = 'claude-sonnet-4-5',
  ANTHROPIC_API_KEY,
  MODEL_BASE_URL,
  MODEL_NAME,
  MODEL_API_KEY,
} = process.env
const live = AEX_API_KEY
  ? { apiKey: AEX_API_KEY, baseUrl: AEX_BASE_URL, model: AEX_MODEL, providerKey: ANTHROPIC_API_KEY }
  : undefined
if (!MODEL_BASE_URL !== !MODEL_NAME) throw new Error('Set both MODEL_BASE_URL and MODEL_NAME, or neither.')
const model =
  MODEL_BASE_URL && MODEL_NAME
    ? { baseUrl: MODEL_BASE_URL, name: MODEL_NAME, apiKey: MODEL_API_KEY }
    : undefined

const { url, local, owners } = await startDemo({ port: Number(PORT), files: await buildPage(), live, model })
console.log(`turnline demo, ${live ? 'on the aex service' : 'with a scripted agent'}: ${url}`)
if (model) console.log(`The AI SDK route talks to ${model.name}: ${url}/?backend=ai-sdk`)
if (!live) await addSamples(local, owners)
