// Puts one odd field or broken line into the stores of every source, and checks which text is still shown.

import { chmodSync, readFileSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { parseJson } from '../storage/json.ts'
import { propertyRuns, readWhole, stringsIn } from '../testing/codec-suite.ts'
import { factsOf, filesIn, refsIn, shapeOfPath, unpack } from '../testing/fixtures.ts'
import { SOURCES } from '../testing/sources.ts'
import { slashed } from '../testing/system.ts'
import { codecOf } from './index.ts'

const STORES = SOURCES.flatMap(({ source, oddRecords }) => oddRecords.map((name) => [source, name]))

/** This value throws wherever it is converted to a string or a number. */
const UNPRINTABLE = { toString: 1, valueOf: 1 }
const ODD_VALUES = [UNPRINTABLE, [UNPRINTABLE], [null], null, true, -1e300, '', 'constructor']
/** These fields give the type of a record or block. With an odd value, the record is unknown and is shown raw. */
const DISCRIMINATORS = new Set(['type', 'kind', 'role', 'subtype'])
/** The content of these fields comes from a tool or a user, so a codec can expect no particular shape. */
const FREE_FORM = new Set(['input', 'input_schema', 'tools', 'modelUsage'])

function recordsIn(path) {
  const text = readFileSync(path, 'utf8')
  const whole = parseJson(text).value
  return whole ? [whole] : text.split('\n').flatMap((line) => parseJson(line).value ?? [])
}

function* routesIn(value, above = []) {
  for (const key of value && typeof value === 'object' ? Object.keys(value) : []) {
    if (!DISCRIMINATORS.has(key)) yield [...above, key]
    if (!FREE_FORM.has(key)) yield* routesIn(value[key], [...above, key])
  }
}

async function shownIn(codec, path) {
  const shown = { text: '', labels: '', reports: 0, histories: 0 }
  for (const ref of await refsIn(codec, path)) {
    const { summary, graph, bodies, problems } = await readWhole(codec, ref)
    shown.text += stringsIn(bodies.map(({ blocks }) => blocks)).join('\n')
    shown.labels += stringsIn([summary, graph]).join('\n')
    shown.reports += problems.length
    shown.histories++
  }
  return shown
}

async function sceneOf(source, name) {
  const codec = codecOf({ source })
  const root = unpack(name)
  const opened = join(root, factsOf(name).open)
  const files = filesIn(root).filter((path) => /\.jsonl?$/.test(path))
  const records = files.flatMap((path) =>
    recordsIn(path).map((record, index, all) => ({
      path,
      record,
      index,
      all,
      kind: shapeOfPath(slashed(relative(root, path))),
    })),
  )
  const intact = await shownIn(codec, opened)
  const holds = ({ text }, phrase) => text.includes(phrase) || text.includes(JSON.stringify(phrase).slice(1, -1))
  const phrases = [...new Set(stringsIn(records.map(({ record }) => record)))].filter(
    (phrase) => /\S \S.{9}/.test(phrase) && holds(intact, phrase),
  )
  expect(phrases.length).toBeGreaterThan(5)

  /** Reads the store with `line` in place of a record, and returns the missing phrases that are not in `spent`. */
  async function readWith({ path, index, all }, line, spent) {
    const original = readFileSync(path)
    chmodSync(path, 0o644)
    writeFileSync(path, `${all.map((record, at) => (at === index ? line : JSON.stringify(record))).join('\n')}\n`)
    try {
      const now = await shownIn(codec, opened)
      const own = stringsIn(spent).join('\n')
      return { ...now, lost: phrases.filter((phrase) => !holds(now, phrase) && !own.includes(phrase)) }
    } finally {
      writeFileSync(path, original)
    }
  }
  return { records, intact, readWith }
}

/** One of each field that a kind of record has in a kind of file. */
function fieldsOf(records) {
  const fields = records.flatMap((at) => [...routesIn(at.record)].map((route) => ({ at, route })))
  const nameOf = ({ at, route }) => `${at.kind} ${JSON.stringify(at.record.type)} ${shapeOfPath(route.join('.'))}`
  return new Map(fields.map((field) => [nameOf(field), field]))
}

async function expectOnlyFieldLost({ intact, readWith }, { at, route }, value) {
  const record = structuredClone(at.record)
  const holder = route.slice(0, -1).reduce((above, key) => above[key], record)
  const spent = holder[route.at(-1)]
  holder[route.at(-1)] = value
  const { lost, histories, labels } = await readWith(at, JSON.stringify(record), spent)
  const junk = labels.match(/undefined|NaN|\[object Object\]|\[native code\]/g)
  expect({ lost, histories, junk }).toEqual({ lost: [], histories: intact.histories, junk: null })
}

describe.each(STORES)('%s: %s', (source, name) => {
  test('a field of an unexpected shape costs only that field', async () => {
    const scene = await sceneOf(source, name)
    const fields = fieldsOf(scene.records)
    const costsItself = fc.asyncProperty(
      fc.noBias(fc.constantFrom(...fields.keys())),
      fc.noBias(fc.constantFrom(...ODD_VALUES)),
      (field, value) => expectOnlyFieldLost(scene, fields.get(field), value),
    )
    await fc.assert(costsItself, { ...propertyRuns(25), endOnFailure: true })
  })

  test('a broken line costs only its own text', async () => {
    const { records, readWith } = await sceneOf(source, name)
    const costsItself = fc.asyncProperty(fc.noBias(fc.nat(records.length - 1)), async (index) => {
      const at = records[index]
      const { lost } = await readWith(at, JSON.stringify(at.record).slice(0, -1), at.record)
      expect(lost, `${at.path}:${at.index + 1}`).toEqual([])
    })
    await fc.assert(costsItself, { ...propertyRuns(10), endOnFailure: true })
  })
})

test.each([
  ['basis', 'basis-file-store', /runs\.jsonl \w+ at$/],
  ['basis', 'basis-file-store', /transcript\.jsonl \w+ id$/],
  ['basis', 'basis-real-files', /events\.jsonl .* attempt$/],
  ['zenith', 'zenith-datadir', /state\.json \w+ head$/],
])('%s: in %s, an unprintable %s costs only itself', async (source, name, pattern) => {
  const scene = await sceneOf(source, name)
  const [, field] = fieldsOf(scene.records)
    .entries()
    .find(([each]) => pattern.test(each))
  await expectOnlyFieldLost(scene, field, UNPRINTABLE)
})
