// Finds lines again in another version of their file.
import { withoutBom } from '../../files/text-form.ts'
import { textOf } from './content.ts'

/** The lines of a file, without their endings or a BOM. A missing or binary file has none. */
export function textLines(bytes: Buffer | null): string[] {
  const text = withoutBom((bytes && textOf(bytes)) ?? '')
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/)
}

/**
 * The line, counted from 1, at which `wanted` starts in `lines`: `usual` if it is still there, or else its only other
 * place. Null if it is gone, or is in several other places.
 */
export function findLines(lines: readonly string[], wanted: readonly string[], usual: number | null): number | null {
  const startsAt = (line: number): boolean => wanted.every((text, offset) => lines[line - 1 + offset] === text)
  if (usual !== null && startsAt(usual)) return usual
  const places = lines.flatMap((_, index) => (startsAt(index + 1) ? index + 1 : []))
  return places.length === 1 ? (places[0] ?? null) : null
}
