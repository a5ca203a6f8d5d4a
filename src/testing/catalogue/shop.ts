// Shorthands for the scenarios, in which a coding agent works on an invented web shop.
import type { ScriptedCall, Step } from '../script.ts'
import { say } from '../steps.ts'

export const sayLines = (...lines: string[]): Step => say(lines.join('\n'))

export const bash = (command: string, ...output: string[]): ScriptedCall => call('bash', { command }, output)

export const read = (path: string, ...output: string[]): ScriptedCall => call('read', { path }, output)

export const grep = (pattern: string, ...output: string[]): ScriptedCall =>
  call('grep', { pattern, path: 'src' }, output)

export const edit = (path: string, oldText: string, newText: string): ScriptedCall =>
  call('edit', { path, oldText, newText }, [`Edited ${path}`])

export const failing = (scripted: ScriptedCall): ScriptedCall => ({ ...scripted, isError: true })

export const red = (text: string): string => `\u001b[31m${text}\u001b[39m`

export const green = (text: string): string => `\u001b[32m${text}\u001b[39m`

export const dim = (text: string): string => `\u001b[2m${text}\u001b[22m`

function call(name: string, input: ScriptedCall['input'], output: string[]): ScriptedCall {
  return { name, input, output: output.join('\n') }
}
