import { randomBytes } from 'node:crypto'
import { readdirSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { zstdCompressSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { scratchFolder } from '../testing/environment.ts'
import { has } from '../testing/system.ts'
import { GrowingFile } from './growing-file.ts'
import { chunksOf, recordsAt } from './json-lines.ts'

const recordsOf = (count) => Array.from({ length: count }, (_, n) => ({ n, text: randomBytes(40).toString('hex') }))
const compressed = (records) => zstdCompressSync(records.map((record) => `${JSON.stringify(record)}\n`).join(''))

function saved(bytes) {
  const path = join(scratchFolder(), 'records.jsonl.zst')
  writeFileSync(path, bytes)
  return path
}

async function read(path) {
  const [file, records, spans] = [new GrowingFile(path), [], []]
  await file.readOn((record, span) => records.push(record) && spans.push(span))
  return { records, spans, problems: file.problems.map(({ message }) => message) }
}

test.each([1, 30, 20_000])('%d compressed lines are read, and read again by their offsets', async (count) => {
  const records = recordsOf(count)
  const path = saved(compressed(records))
  const { spans, ...rest } = await read(path)
  expect(rest).toEqual({ records, problems: [] })
  expect(recordsAt(path, spans.slice(-1))).toEqual(records.slice(-1))
  if (!has('files that can be deleted while open')) return
  expect(readdirSync(tmpdir()).filter((name) => /^backtrail-[\da-f-]{36}$/.test(name))).toEqual([])
})

test('a file that is cut short gives what it holds, and is damage', async () => {
  const records = recordsOf(20_000)
  const bytes = compressed(records)
  const found = await read(saved(bytes.subarray(0, bytes.length / 2)))
  expect(found.problems).toEqual(['The file cannot be decompressed: it is truncated.'])
  expect(found.records.length).toBeGreaterThan(5000)
  expect(found.records).toEqual(records.slice(0, found.records.length))
})

test('what is no Zstandard is damage', async () => {
  expect((await read(saved('{"n":1}\n'))).problems).toEqual([expect.stringContaining('cannot be decompressed')])
})

test('a file that inflates without end is stopped', async () => {
  // Each block repeats one byte 128 Ki times.
  const blocks = new Array(100_000).fill(Buffer.of(0x02, 0x00, 0x10, 0x20))
  const bomb = Buffer.concat([Buffer.of(0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x58), ...blocks])
  expect((await read(saved(bomb))).problems[0]).toContain('over 500 times its size')
})

test('a reader keeps its copy while others push it out of the cache', async () => {
  const chunks = chunksOf(saved(compressed(recordsOf(20_000))))
  let lines = chunks.next().value.bytes.toString().split('\n').length - 1
  for (let other = 0; other < 10; other++) await read(saved(compressed(recordsOf(1))))
  for (const { bytes } of chunks) lines += bytes.toString().split('\n').length - 1
  expect(lines).toBe(20_000)
})
