import * as fc from 'fast-check'

/** `FUZZ=100` runs a hundred times the cases, and `FUZZ_SEED` picks others. */
const scale = Number(process.env.FUZZ ?? 1)
export const timeout = 15_000 * scale
export const runs = (count: number) => ({ numRuns: count * scale, seed: Number(process.env.FUZZ_SEED ?? 1) })

export const NAMES = ['__proto__', 'constructor', 'prototype', 'toString', 'valueOf', 'length']

const builtIns = [Object, Array, Function, String, Map].flatMap((kind) => [kind, kind.prototype])
/** Every property of the built-ins, so that a changed one shows as well as an added one. */
const properties = () =>
  builtIns.flatMap((owner) =>
    Reflect.ownKeys(owner).flatMap((key) => [key, Object.getOwnPropertyDescriptor(owner, key)?.value]),
  )
const clean = properties()
export const pollution = () => properties().filter((value, at) => !Object.is(value, clean[at]))

/** Parsed from text, so that `__proto__` is a field of its own, as it is off the wire. */
export const oddValue = fc.oneof(
  fc.constantFrom<unknown>(...NAMES, '', ' ', 'a', 'b', null, true, false, 0, 1, 2, -1, 0.5, 1e308, 2 ** 53),
  fc
    .constantFrom(
      '[]',
      '{}',
      '[null]',
      '[[]]',
      '[{}]',
      '{"toString":1}',
      '{"__proto__":{"polluted":1}}',
      '{"constructor":{"prototype":{"polluted":1}}}',
    )
    .map((text): unknown => JSON.parse(text)),
  fc.json({ maxDepth: 2 }).map((text): unknown => JSON.parse(text)),
)
