// One file, so that the page is built once and the browser is started once.
import { describe } from 'vitest'
import { content } from './content.ts'
import { leaks } from './leaks.ts'
import { secrets } from './secrets.ts'

describe('untrusted content', content)
describe('secrets', secrets)
describe('leaks', leaks)
