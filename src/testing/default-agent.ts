import type { Step } from './script.ts'

export function defaultAgent(prompt: string): readonly Step[] {
  return [
    { type: 'say', text: 'I will run the tests first.' },
    {
      type: 'tools',
      calls: [
        { name: 'bash', input: { command: 'npm test' }, output: 'ok', needsApproval: /deploy/i.test(prompt) },
      ],
    },
    /fail/i.test(prompt)
      ? { type: 'fail', message: 'The provider is overloaded.' }
      : { type: 'say', text: 'All **green**.' },
  ]
}
