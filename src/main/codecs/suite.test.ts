// To test one source: npm run test:unit -- codecs/suite -t locode
import { describe, expect, test } from 'vitest'
import { discover, placeAt } from '../library/discover.ts'
import { describeCodec } from '../testing/codec-suite.ts'
import { scratchFolder } from '../testing/environment.ts'
import { fixtureNames, unpack } from '../testing/fixtures.ts'
import { SOURCES } from '../testing/sources.ts'

const unpacked = new Map()

function storesOf(source) {
  if (unpacked.has(source)) return unpacked.get(source)
  const folder = scratchFolder()
  for (const name of fixtureNames(source)) unpack(name, folder)
  unpacked.set(source, folder)
  return folder
}

describe.each(SOURCES)('$source', ({ source, codec, textFiles }) => {
  describeCodec(codec, textFiles)

  test('claims no store of another source', async () => {
    const others = SOURCES.filter((other) => other.source !== source).map((other) => storesOf(other.source))
    for (const folder of others) expect((await discover([codec], placeAt(folder))).stores).toEqual([])
  })
})
