// Writes a file that the user named, such as an export: all of it or nothing, and never inside a store.
import { randomBytes } from 'node:crypto'
import fs from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import { isFolder, isWithin } from '../io/files.ts'
import { attempt, refusing } from './disk/errors.ts'
import { removeFile, syncFolder } from './disk/io.ts'
import { entryAt } from './disk/observe.ts'
import { folded, ignoresCase } from './plan/names.ts'
import { realPathOf } from './plan/placement.ts'

export type WriteText = (text: string) => void | Promise<void>

/** Where the bytes go, with links followed as a shell's `>` would. */
function targetFor(path: string, stores: readonly string[]): string {
  const target = realPathOf(resolve(path))
  const named = join(realPathOf(dirname(resolve(path))), basename(resolve(path)))
  const spelled = ignoresCase(target, new Map()) ? folded : String
  const holds = (folder: string): boolean => [target, named].some((file) => isWithin(spelled(folder), spelled(file)))
  const store = stores.map(realPathOf).find(holds)
  if (store)
    throw new Refusal(
      `${path} is inside ${store}, which contains histories, so Backtrail does not write there. Choose another place.`,
    )
  if (!isFolder(dirname(target))) throw new Refusal(`The folder ${dirname(target)} does not exist.`)
  if (entryAt(target)?.isFile() === false) throw new Refusal(`${path} is not a regular file.`)
  return target
}

/** `fill` writes the content. If it throws, whatever was at `path` stays as it was. */
export function saveFile<T>(
  path: string,
  stores: readonly string[],
  fill: (write: (content: string | Buffer) => Promise<void>) => Promise<T>,
): Promise<T> {
  return refusing(async () => {
    const target = targetFor(path, stores)
    const temporary = join(dirname(target), `.backtrail-${randomBytes(6).toString('hex')}.tmp`)
    // A file that was private stays so.
    const file = await fs.promises.open(temporary, 'wx', Number(entryAt(target)?.mode ?? 0o666) & 0o777)
    try {
      const result = await fill((text) => file.writeFile(text))
      await file.sync()
      await file.close()
      fs.renameSync(temporary, target)
      syncFolder(dirname(target))
      return result
    } catch (error) {
      await file.close().catch(() => {})
      attempt(() => removeFile(temporary))
      throw error
    }
  })
}
