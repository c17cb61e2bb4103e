// An append-only file of JSON lines, each with its own checksum.
import fs from 'node:fs'
import { dirname } from 'node:path'
import { crc32 } from 'node:zlib'
import type { Problem } from '../../shared/model.ts'
import { readBytes, toText } from '../io/files.ts'
import { makeFolder } from './disk.ts'

const LINE = /^([0-9a-f]{8}) (\{.*\})$/s

/**
 * Each entry starts with a newline, so that an interrupted write before it cannot corrupt it. A value may contain
 * arrays, but no nested objects.
 */
export function linesOf(values: readonly object[]): string {
  const line = (json: string): string => `\n${crc32(json).toString(16).padStart(8, '0')} ${json}`
  return values.map((value) => line(JSON.stringify(value).replace(/\}(?!$)/g, '\\u007d'))).join('')
}

/** Uses a single write, so that the lines cannot interleave with those of another process. */
export function appendLines(path: string, values: readonly object[], durable = false): void {
  makeFolder(dirname(path))
  fs.appendFileSync(path, linesOf(values), { mode: 0o600, flush: durable })
}

/** A line that was truncated by a full disk is skipped and not reported as damage. Such a line contains no `}`. */
export function readLines<T>(path: string): { values: T[]; problems: Problem[] } {
  const values: T[] = []
  const problems: Problem[] = []
  for (const [index, line] of toText(readBytes(path)).split(/\r?\n/).entries()) {
    const [, checksum = '', json = ''] = LINE.exec(line) ?? []
    if (json && Number.parseInt(checksum, 16) === crc32(json)) values.push(JSON.parse(json))
    else if (line.includes('}'))
      problems.push({ file: path, line: index + 1, message: 'The line’s checksum is wrong.' })
  }
  return { values, problems }
}
