import { type Agent, fail, limit, say, type Step, tools } from 'turnline/testing'
import { createRandom } from './random.ts'

/** No word, call or output comes twice in a session, so anything that shows twice was doubled on the way. */
export function createAgent(seed: number): Agent {
  return (_prompt, { turn }) => {
    const { int, chance, pick } = createRandom(seed, 100 + turn)
    let count = 0
    const word = () => `t${turn}w${++count}`
    const speech = () => say(Array.from({ length: int(2, 8) }, word).join(' '))
    const call = () => ({
      name: 'bash',
      input: { command: word() },
      output: word(),
      isError: chance(0.15),
      duration: int(0, 60),
      needsApproval: chance(0.25),
    })
    const steps: Step[] = []
    for (let rounds = int(0, 2); rounds > 0; rounds--) {
      if (chance(0.7)) steps.push(speech())
      steps.push(tools(...Array.from({ length: int(1, 2) }, call)))
    }
    return [
      ...steps,
      chance(0.85) ? speech() : pick([fail('The model broke.'), limit('steps'), limit('time')]),
    ]
  }
}
