import { expect, test } from 'vitest'
import { fixtureNames } from './fixtures.ts'
import { checkProfile, SOURCES } from './sources.ts'

const [whole] = SOURCES
const fixtures = fixtureNames(whole.source)

test.each([
  ['a fixture', [], whole, /^new has no fixture.*codecs\/new\/fixtures/],
  ['a profile', fixtures, undefined, /codecs\/new\/testing\/profile\.ts must export.*homes: .*window: /s],
  ['a part of its profile', fixtures, { ...whole, homes: [] }, /with:\n {2}homes: .*$/],
  ['a fixture that it names', fixtures, { ...whole, oddRecords: ['gone'] }, /names gone, which is not in/],
])('a source without %s is reported', (_what, names, profile, message) => {
  expect(() => checkProfile('new', names, profile)).toThrow(message)
})
