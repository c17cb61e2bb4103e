// One source alone: npm run test:unit -- codecs/suite -t locode
import { describe, expect, test } from 'vitest'
import { discover, placeAt } from '../library/discover.ts'
import { describeCodec } from '../testing/codec-suite.ts'
import { scratchFolder } from '../testing/environment.ts'
import { fixtureNames, unpack } from '../testing/fixtures.ts'
import { SOURCES } from '../testing/sources.ts'

describe.each(SOURCES)('$source', ({ source, codec, textFiles }) => {
  describeCodec(codec, textFiles)

  test('claims no store of another source', async () => {
    const [folder, own] = [scratchFolder(), fixtureNames(source)]
    for (const name of fixtureNames()) if (!own.includes(name)) unpack(name, folder)
    expect((await discover([codec], placeAt(folder))).stores).toEqual([])
  })
})
