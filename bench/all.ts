// Runs the parts one after another. Its arguments go to the streaming part.
import { spawnSync } from 'node:child_process'
import { join } from 'node:path'

for (const [part, ...args] of [
  ['size'],
  ['fold'],
  ['entries'],
  ['saves'],
  ['journal'],
  ['interaction'],
  ['drafts'],
  ['inspector'],
  ['streaming', ...process.argv.slice(2)],
]) {
  const script = join(import.meta.dirname, `${part}.ts`)
  const { status } = spawnSync(process.execPath, ['--expose-gc', '--import', 'tsx', script, ...args], {
    stdio: 'inherit',
  })
  if (status !== 0) process.exitCode = 1
}
