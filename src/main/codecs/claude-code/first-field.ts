import { Refusal } from '../../../shared/errors.ts'
import { parseJson } from '../../storage/json.ts'
import { chunksOf, linesAround } from '../../storage/json-lines.ts'
import { obj, str } from '../../storage/shape.ts'

const HEAD_BYTES = 8 * 1024

/**
 * Returns a field of the first record that has it, parsing no other record. Null if none has or the file is unreadable.
 */
export function firstField(path: string, name: 'cwd' | 'sessionId'): string | null {
  try {
    for (const { bytes } of chunksOf(path, { chunkBytes: HEAD_BYTES })) {
      for (const line of bytes ? linesAround(bytes, `"${name}"`) : []) {
        const value = str(obj(parseJson(line).value)[name])
        if (value !== undefined) return value
      }
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
  }
  return null
}
