// The size of what `save` gets, over that of its `messages`, after 10 turns and after 100.
import { BACKENDS, saveRatios, WORKLOADS } from './conversations.ts'
import { printTable } from './report.ts'

const rows: Record<string, string>[] = []
for (const [name, workload] of Object.entries(WORKLOADS)) {
  const row: Record<string, string> = { 'Each turn': name }
  for (const [backendName, backend] of Object.entries(BACKENDS)) {
    const ratios = await saveRatios(backend, workload, 100)
    row[backendName] = [ratios[9], ratios[99]].map((ratio) => ratio?.toFixed(2)).join(', ')
  }
  rows.push(row)
}
printTable('A save over its messages, at 10 turns and at 100', rows)
