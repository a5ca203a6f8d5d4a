// Installs the package as a user would: npm run installs -- [tarball] [git] [vite] [next]
import assert from 'node:assert/strict'
import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { createInterface } from 'node:readline'
import { pathToFileURL } from 'node:url'
import type { Page } from 'playwright'
import { type App, apps, scripts } from './apps.ts'
import { inChromium, rendersOnServer, streamTurn } from './browser.ts'

// Nothing of the caller's own aex or model account reaches the apps.
const env = {
  ...process.env,
  AEX_BASE_URL: 'http://127.0.0.1',
  AEX_API_KEY: '',
  ANTHROPIC_API_KEY: 'unused',
  NEXT_TELEMETRY_DISABLED: '1',
  NO_COLOR: '1',
}
const QUIETLY = ['--prefer-offline', '--no-audit', '--no-fund']
const own = (command: string) => `node_modules/.bin/${command}`.split(' ')

function run(cwd: string, [program, ...args]: string[]): void {
  const { status, stdout, stderr, error } = spawnSync(program!, args, { cwd, env, encoding: 'utf8' })
  if (status !== 0) throw new Error(`${program} ${args.join(' ')}\n${error ?? stdout + stderr}`)
}

/** Runs `work` with the first line of a server's output that matches, then ends the server. */
async function serving(
  cwd: string,
  [program, ...args]: string[],
  settings: object,
  work: (address: string, rest: string, signal: () => void) => Promise<void>,
): Promise<void> {
  const child = spawn(program!, args, {
    cwd,
    env: { ...env, ...settings },
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  const exited = once(child, 'exit')
  try {
    for await (const line of createInterface({ input: child.stdout, signal: AbortSignal.timeout(60_000) })) {
      const [, address, rest = ''] = /(http:\/\/127\.0\.0\.1:\d+) ?(.*)/.exec(line) ?? []
      if (address) return await work(address, rest, () => void child.stdin.write('\n'))
    }
    throw new Error(`${program} ${args.join(' ')} did not start.`)
  } finally {
    child.kill()
    await exited
  }
}

/** Each visit has a backend of its own, since the agent's gates open once. */
const visit = (folder: string, app: App, steps: (page: Page, release: () => void) => Promise<void>) =>
  serving(folder, ['node', 'backend.mjs'], {}, (AEX_BASE_URL, AEX_API_KEY, release) =>
    serving(folder, own(app.serve), { AEX_BASE_URL, AEX_API_KEY }, (address) =>
      inChromium(address, (page) => steps(page, release)),
    ),
  )

/** At any depth of `node_modules`. */
function serverPackagesIn(folder: string): string[] {
  const { packages } = JSON.parse(readFileSync(join(folder, 'node_modules/.package-lock.json'), 'utf8'))
  return Object.keys(packages).filter((path) => /node_modules\/(hono|@hono\/node-server|ws)$/.test(path))
}

/** Starts the local server without its peers, then runs the command that its error gives. */
function installWhatTheErrorAsksFor(folder: string): void {
  const options = { cwd: folder, env, encoding: 'utf8', timeout: 30_000 } as const
  const { status, stderr } = spawnSync('node', ['backend.mjs'], options)
  const command = /^ +(npm install --save-dev .+)$/m.exec(stderr)?.[1]
  assert.equal(status, 1)
  assert(command, `The error does not say what to install:\n${stderr}`)
  run(folder, [...command.split(' '), ...QUIETLY])
  assert.equal(serverPackagesIn(folder).length, 3)
}

async function tryApp(folder: string, app: App, source: string): Promise<void> {
  const manifest = { private: true, type: 'module', engines: { node: '>=26' } }
  const files = { 'package.json': JSON.stringify(manifest), ...scripts, ...app.files }
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), text)
  }
  run(folder, ['npm', 'install', ...QUIETLY, source, ...app.packages])
  assert.deepEqual(serverPackagesIn(folder), [], 'A UI install must bring no server.')
  run(folder, ['node', 'plain.mjs'])
  for (const command of app.build) run(folder, own(command))
  installWhatTheErrorAsksFor(folder)
  await visit(folder, app, (page, release) => streamTurn(page, app.example, release))
  if (app !== apps.next) return
  await visit(folder, app, async (page, release) => {
    await streamTurn(page, '/', release)
    const session = new URL(page.url()).searchParams.get('session')
    await rendersOnServer(page, `/?session=${session}`)
    await rendersOnServer(page, `/transcript/${session}`)
  })
}

/** In a fresh folder, which is kept if the work fails. */
async function report(name: string, work: (folder: string) => unknown): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'turnline-'))
  const start = performance.now()
  try {
    await work(folder)
    console.log(`ok      ${name}, ${Math.round((performance.now() - start) / 1000)} s`)
    rmSync(folder, { recursive: true })
  } catch (error) {
    console.error(`FAILED  ${name}, in ${folder}\n`, error)
    process.exitCode = 1
  }
}

const words = process.argv.slice(2)
const known = ['tarball', 'git', 'vite', 'next']
assert(
  words.every((word) => known.includes(word)),
  `Choose among: ${known.join(', ')}.`,
)
/** Those that were named, or with none named, all. */
function chosen<Name extends string>(...names: Name[]): Name[] {
  const named = names.filter((name) => words.includes(name))
  return named.length ? named : names
}

const packed = mkdtempSync(join(tmpdir(), 'turnline-'))
process.on('exit', () => rmSync(packed, { recursive: true }))

for (const from of chosen('tarball', 'git')) {
  // A git install takes the last commit, where a tarball takes the working tree.
  let source = `git+${pathToFileURL('.').href}`
  if (from === 'tarball') {
    await report('npm pack', () => run('.', ['npm', 'pack', '--pack-destination', packed]))
    source = join(packed, readdirSync(packed)[0] ?? assert.fail('There is no tarball.'))
    await report('publint', () => run('.', [...own('publint --strict'), source]))
    // A stylesheet has no types to find.
    await report('types', () =>
      run('.', [...own('attw'), source, '--profile', 'esm-only', '--exclude-entrypoints', 'styles.css']),
    )
  }
  for (const name of chosen('vite', 'next'))
    await report(`${name} from ${from}`, (folder) => tryApp(folder, apps[name], source))
}
