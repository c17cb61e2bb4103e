// Finds a rare record, such as a title, by searching a file's bytes. After an append, only the new ones are searched.
import { type Bookmark, bookmark, hasOnlyGrown } from '../io/files.ts'
import { parseJson } from './json.ts'
import { chunksOf, linesAround } from './json-lines.ts'
import { type Json, obj } from './shape.ts'

/** Plain JSON. */
export interface LastFound {
  value?: string
  read: Bookmark
}

/** The last value that `pick` gives for a line that holds `needle`. */
export function lastIn(
  path: string,
  needle: string,
  pick: (record: Json) => string | undefined,
  earlier?: LastFound,
): LastFound {
  const resumed = earlier && hasOnlyGrown(path, earlier.read) ? earlier : undefined
  let [value, offset] = [resumed?.value, resumed?.read.offset ?? 0]
  for (const { bytes, length, terminated } of chunksOf(path, { start: offset })) {
    for (const line of bytes ? linesAround(bytes, needle) : []) value = pick(obj(parseJson(line).value)) ?? value
    if (terminated) offset += length
  }
  return { value, read: bookmark(path, offset) }
}
