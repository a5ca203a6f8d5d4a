import { immutableJSONPatch, type JSONPatchOperation, parseJSONPointer } from 'immutable-json-patch'
import { asFields, asList } from '../../util/fields.ts'
import { withinLimits } from './extent.ts'

const OPERATIONS = new Set(['add', 'remove', 'replace', 'move', 'copy', 'test'])

/** Applies all of a JSON Patch to a copy, or throws. */
export function applyPatch(document: unknown, patch: unknown): unknown {
  const operations = asList(patch).filter((operation) => !isUnknown(operation)) as JSONPatchOperation[]
  return withinLimits(immutableJSONPatch(document, operations, { before: check }))
}

/** AG-UI drops an operation that it does not know, and applies the rest. */
function isUnknown(operation: unknown): boolean {
  const { op } = asFields(operation)
  return typeof op === 'string' && !OPERATIONS.has(op)
}

/** The library skips a missing target where RFC 6902 fails, and would follow a path into a prototype. */
function check(document: unknown, operation: JSONPatchOperation): object {
  // A `test` reads all of its target, which the operations before it may have blown up.
  if (operation.op === 'test') withinLimits(document)
  const adds = operation.op === 'add' || operation.op === 'copy' || operation.op === 'move'
  if ('from' in operation && adds) walk(document, operation.from, false)
  walk(document, operation.path, adds)
  if (!('value' in operation) && /add|replace|test/.test(operation.op))
    throw new Error('An operation has no value.')
  return {}
}

function walk(document: unknown, pointer: string, adds: boolean): void {
  const path = parseJSONPointer(pointer)
  let parent = document
  const reachable =
    /^(\/|$)/.test(pointer) &&
    path.every((key, index) => {
      if (typeof parent !== 'object' || !parent || key === '__proto__') return false
      const isNew = adds && index === path.length - 1
      const fits = Array.isArray(parent)
        ? (isNew && key === '-') ||
          (/^(0|[1-9]\d*)$/.test(key) && Number(key) < parent.length + Number(isNew))
        : isNew || Object.hasOwn(parent, key)
      parent = Reflect.get(parent, key)
      return fits
    })
  if (!reachable) throw new Error(`There is nothing at "${pointer.slice(0, 200)}".`)
}
