export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!
export const round = (value: number) => Number(value.toPrecision(value >= 100 ? 3 : 2))

export function printTable(title: string, rows: Record<string, string | number | undefined>[]) {
  const columns = [...new Set(rows.flatMap(Object.keys))]
  const lines = [
    columns,
    columns.map(() => '---'),
    ...rows.map((row) => columns.map((column) => row[column] ?? '')),
  ]
  if (rows.length) console.log(`\n${title}\n\n${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`)
}
