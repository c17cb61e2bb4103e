import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { scratchFolder } from '../../testing/environment.ts'
import { SearchIndex } from './search-index.ts'

const update = (key, stamp) => ({
  key,
  reached: { stamp, offset: 10, fingerprint: 'f' },
  chunks: [{ start: 0, end: 10, terms: 'abc' }],
})

test('a lookup sees what this or another connection wrote or removed since the last one', () => {
  const home = scratchFolder()
  const [index, other] = [new SearchIndex(home), new SearchIndex(home)]
  onTestFinished(() => index.close())
  const stamps = () => [...index.lookUp(['abc']).indexed.values()].map(({ stamp }) => stamp)

  expect(stamps()).toEqual([])
  other.write([update('a', 'first')])
  expect(stamps()).toEqual(['first'])
  index.write([update('a', 'second')])
  expect(stamps()).toEqual(['second'])
  other.forget(['a'])
  expect(stamps()).toEqual([])
  other.write([update('a', 'third')])
  other.close()
  expect(stamps()).toEqual(['third'])
  index.close()
  rmSync(join(home, 'catalogue'), { recursive: true })
  expect(stamps()).toEqual([])
})
