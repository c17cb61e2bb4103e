// The blame of a file as the user typed its name.
import { resolve } from 'node:path'
import type { FileBlame } from '../../../shared/file-blame.ts'
import { lstatOf } from '../../io/files.ts'
import type { Library } from '../../library/library.ts'
import { otherSpellings, pointAtDocument } from '../log/typed.ts'
import { blameFile } from './blame-file.ts'

/** `name` may end in `:LINE`, or in `:LINE:COLUMN` as compilers print it, unless a file has that very name. */
export async function blameOfName(library: Library, name: string): Promise<FileBlame & { line?: number }> {
  const [, file = name, line] = (lstatOf(resolve(name)) ? null : /^(.+?):(\d+)(?::\d+)?$/s.exec(name)) ?? []
  const path = resolve(file)
  await pointAtDocument(library, path)
  const update = (): Promise<string[]> => library.digests.update(library.all(), { withEdits: true })
  const blame = await blameFile(library, [path, ...otherSpellings(path)], update)
  return { ...blame, line: line === undefined ? undefined : Number(line) }
}
