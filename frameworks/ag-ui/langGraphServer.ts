// LangGraph's own development server, in this process. Its embeddable one lacks the assistants API that the bridge calls.
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { startServer } from '@langchain/langgraph-api/server'

/** The server loads a graph from a file, with Node's own loader. This one hands over the graph of the current test. */
const GRAPH_FILE = `
let current
export const serve = (graph) => { current = graph }
export const graph = () => current
`

export async function startLangGraph(first: unknown) {
  const cwd = await mkdtemp(join(tmpdir(), 'turnline-langgraph-'))
  const file = join(cwd, 'graph.mjs')
  await writeFile(file, GRAPH_FILE)
  const { serve }: { serve: (graph: unknown) => void } = createRequire(file)(file)
  serve(first)
  const graphs = { support: 'graph.mjs:graph' }
  const { host, cleanup } = await startServer({ host: '127.0.0.1', port: 0, nWorkers: 10, cwd, graphs })
  return {
    config: { deploymentUrl: `http://${host}`, graphId: 'support' },
    serve,
    async close() {
      await cleanup()
      await rm(cwd, { recursive: true })
    },
  }
}
