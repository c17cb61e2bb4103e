// A vault as a year of hooks leaves it if nothing is ever merged, and a store of many short histories.
import { join } from 'node:path'
import { zstdCompressSync } from 'node:zlib'
import { sha256 } from '../../src/main/io/files.ts'
import { type RecordingEntry, recordingPath } from '../../src/main/recorder/recordings.ts'
import { encodeFolder, type Item } from '../../src/main/recorder/tree.ts'
import { linesOf } from '../../src/main/vault/checked-lines.ts'
import { packOf } from '../../src/main/vault/pack.ts'
import { Vault } from '../../src/main/vault/vault.ts'
import { jsonLines, writeInto } from './generated.ts'

export const SNAPSHOTS_EACH = 10
const FILES_EACH = 40
const PROJECTS = 20
const YEAR_MS = 365 * 86_400_000

const projectOf = (number: number): string => `/home/dev/work/project-${number % PROJECTS}`
const idOf = (number: number): string =>
  sha256(`${number}`).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5')

/** About 1 KB, which compresses to a quarter. */
const textOf = (seed: string): Buffer =>
  Buffer.from(
    Array.from({ length: 6 }, (_, line) => `export const v${line} = '${sha256(seed + line)}'\n`.repeat(2)).join(''),
  )

/** Each recording has one pack of its files, and a loose file and listing for each snapshot. */
export function writeRecordings(home: string, count: number): void {
  const vault = new Vault(home)
  vault.create()
  writeInto(join(vault.folder, 'limits.json'), JSON.stringify({ days: 400, gigabytes: 5 }))
  function putLoose(bytes: Buffer): string {
    writeInto(vault.objects.loosePath(sha256(bytes)), zstdCompressSync(bytes))
    return sha256(bytes)
  }
  for (let number = 0; number < count; number++) {
    const files = Array.from({ length: FILES_EACH }, (_, file) => textOf(`${number} ${file}`))
    const pack = packOf(files.map((bytes) => [sha256(bytes), bytes]))
    writeInto(join(vault.objects.packFolder, sha256(pack)), pack)
    const hashes = files.map((bytes) => sha256(bytes))
    const whose = { source: 'claude-code', session: idOf(number), root: projectOf(number) }
    const start = Math.round(Date.now() - YEAR_MS * (1 - number / count))
    const entries = Array.from({ length: SNAPSHOTS_EACH }, (_, step): RecordingEntry => {
      if (step > 0) hashes[step] = putLoose(textOf(`${number} edit ${step}`))
      const tree = putLoose(encodeFolder(hashes.map((hash, file): Item => [`f${10 + file}.ts`, 'file', hash, 0o644])))
      return { time: start + step, event: 'after', ...whose, tree }
    })
    writeInto(recordingPath(vault, whose), linesOf(entries))
  }
}

/** Claude Code sessions of three turns each. */
export function writeShortHistories(store: string, count: number): void {
  for (let number = 0; number < count; number++) {
    const sessionId = idOf(number)
    const cwd = projectOf(number)
    const records = Array.from({ length: 6 }, (_, step) => {
      const text = `${sha256(sessionId + step)} `.repeat(8)
      const answer = { id: `m${step}`, role: 'assistant', stop_reason: 'end_turn', content: [{ type: 'text', text }] }
      return {
        type: step % 2 ? 'assistant' : 'user',
        uuid: `${sessionId}-${step}`,
        parentUuid: step > 0 ? `${sessionId}-${step - 1}` : null,
        sessionId,
        cwd,
        timestamp: new Date(Date.UTC(2026, 0, 1, 0, number, step)).toISOString(),
        message: step % 2 ? answer : { role: 'user', content: `Question ${step} of session ${number}` },
      }
    })
    writeInto(join(store, 'projects', cwd.replaceAll('/', '-'), `${sessionId}.jsonl`), jsonLines(records))
  }
}
