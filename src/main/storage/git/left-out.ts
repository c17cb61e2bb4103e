// A git tree cannot be changed without changing its hash, so a bundle lists the blobs that it leaves out beside it.
import { join } from 'node:path'
import { LEFT_OUT_OF_BUNDLE, type LeftOutOfBundle } from '../../../shared/keeping.ts'
import { readBytes, statOf, toText } from '../../io/files.ts'
import { mountOf } from '../../io/mounts.ts'

/** From the bundle's root. Each line is a blob's hash, a space and the reason. */
export const LEFT_OUT_ROUTE = join('@backtrail', 'left-out')

const isReason = (word: string): word is LeftOutOfBundle => Object.hasOwn(LEFT_OUT_OF_BUNDLE, word)

export const leftOutText = (blobs: ReadonlyMap<string, LeftOutOfBundle>): string =>
  [...blobs].map(([oid, why]) => `${oid} ${why}\n`).join('')

/** The list of the bundle, or the kept copy of one, that `path` lies in. Empty for any other path. */
export function leftOutAt(path: string): Map<string, LeftOutOfBundle> {
  const root = mountOf(path)?.root
  const file = root && join(root, LEFT_OUT_ROUTE)
  const lines = file && statOf(file)?.isFile() ? toText(readBytes(file)).split('\n') : []
  const blobs = new Map<string, LeftOutOfBundle>()
  for (const line of lines) {
    const [oid = '', why = ''] = line.split(' ')
    if (isReason(why)) blobs.set(oid, why)
  }
  return blobs
}
