import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { propertyRuns } from '../../testing/codec-suite.ts'
import { decodeDirname, encodeDirname } from './dirnames.ts'

const { vectors, malformed, lenient } = JSON.parse(
  readFileSync(join(import.meta.dirname, 'fixtures/locode-dirnames.json'), 'utf8'),
)

const piece = fc.oneof(
  fc.constantFrom('/', '+', '%', '%2B', '%25', '%8', 'é', '目', '🚀'),
  fc.string({ unit: 'binary' }),
)
const anyText = (most) => fc.array(piece, { maxLength: most, size: 'max' }).map((pieces) => pieces.join(''))

test.each(vectors)('$note', ({ cwd, dirname, decodes }) => {
  expect(encodeDirname(cwd)).toBe(dirname)
  expect(decodeDirname(dirname)).toBe(decodes ? cwd : null)
})

test.each(malformed)('"%s" does not decode', (name) => expect(decodeDirname(name)).toBeNull())

test.each(lenient)('$dirname decodes, though it is never written', ({ dirname, cwd }) => {
  expect(decodeDirname(dirname)).toBe(cwd)
})

test('a path comes back from its name, or has a hashed name that fits', () => {
  const roundTrip = fc.property(anyText(60), (rest) => {
    const cwd = `/${rest}`
    const name = encodeDirname(cwd)
    expect(name).not.toContain('/')
    expect(Buffer.byteLength(name)).toBeLessThanOrEqual(255)
    const fits = Buffer.byteLength(cwd) + 2 * cwd.replace(/[^+%]/g, '').length <= 255
    expect(decodeDirname(name)).toBe(fits ? cwd : null)
    if (fits) return
    expect(name).toMatch(/^[0-9a-f]{16}-/)
    expect(name.includes('\ufffd') && !cwd.includes('\ufffd')).toBe(false)
  })
  fc.assert(roundTrip, propertyRuns(500))
})

test('any name that decodes gives a path that survives another round', () => {
  const stable = fc.property(anyText(4), (rest) => {
    const cwd = decodeDirname(`+${rest}`)
    if (cwd !== null) expect(decodeDirname(encodeDirname(cwd))).toBe(cwd)
  })
  fc.assert(stable, propertyRuns(500))
})
