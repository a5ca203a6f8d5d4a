import { TurnlineError } from '../../net/errors.ts'
import type { RecordFormat, RecordObject } from '../log/record.ts'
import { readTree } from '../log/tree.ts'
import { leafOfVersion } from '../log/versions.ts'
import { localRecord } from '../timeline/local.ts'
import { refToTurn } from '../timeline/timeline.ts'
import type { SessionLink } from './transport.ts'

/** The record that makes a log show another version of one of its turns. */
export function showRecord(
  session: Pick<SessionLink, 'records' | 'timeline'>,
  format: RecordFormat,
  turnId: string,
  index: number,
): RecordObject {
  const leaf = leafOfVersion(
    readTree(session.records(), format),
    refToTurn(session.timeline(), turnId),
    index,
  )
  if (!leaf)
    throw new TurnlineError(
      'not_found',
      `No turn that is shown has the id "${turnId}" and a version ${index}.`,
    )
  return localRecord('show', { leafId: leaf.id })
}
