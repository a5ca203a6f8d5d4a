// One file, so that the page is built once and the browser is started once.
import { describe } from 'vitest'
import { content } from './content.ts'
import { leaks } from './leaks.ts'
import { secrets } from './secrets.ts'

const slow = { timeout: 60_000 }

describe('untrusted content', slow, content)
describe('secrets', slow, secrets)
describe('leaks', slow, leaks)
