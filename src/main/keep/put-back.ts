// Copies a kept history back into its agent's store. It only creates files, and is journalled like any other restore.
import { existsSync } from 'node:fs'
import { dirname, normalize } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import { codecOf } from '../codecs/index.ts'
import { resumeCommand } from '../history/resume.ts'
import { quoted } from '../history/wording.ts'
import { isWithin, readAt, withFile } from '../io/files.ts'
import { mountedPath, originalPath } from '../io/mounts.ts'
import type { CopyPlace } from '../library/copies/copy-refs.ts'
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'
import { sourceName } from '../library/sources.ts'
import type { Restorer, Wanted } from '../restore/index.ts'
import type { Restoring } from '../review/restoring.ts'
import { PRIVATE } from '../vault/copies/manifest.ts'
import { manifestAt } from '../vault/copies/mounting.ts'
import { expiryOf } from './expiry.ts'

const existingAbove = (path: string): string =>
  existsSync(path) || dirname(path) === path ? path : existingAbove(dirname(path))

/** The copy that the history is read from, or else the latest copy that was made from the same path. */
function copyFor(library: Library, { ref, copied }: ListedHistory): CopyPlace {
  if (copied?.isForeign)
    throw new Refusal(
      'This history came in a bundle. Its paths are from another computer, so it cannot be put back into an agent on this one.',
    )
  const historyCopy = library.copies
    .copiesOf(ref)
    .findLast(({ copy, member }) => !copy.isForeign && member[1] === originalPath(ref.path))
  const place = copied ?? (historyCopy && library.copies.placeOf(historyCopy.copy))
  if (!place)
    throw new Refusal(
      'There is nothing to put back: Backtrail has no copy of this history, and the agent still has it.',
    )
  return place
}

export async function planPutBack(library: Library, restorer: Restorer, listed: ListedHistory): Promise<Restoring> {
  const { ref, copied } = listed
  const whyNot = codecOf(ref).whyNoPutBack?.(ref)
  if (whyNot) throw new Refusal(`${sourceName(ref.source)} cannot take this history back. ${whyNot}`)
  const place = copyFor(library, listed)
  const { store, files } = manifestAt(place)
  const original = normalize(copied?.original ?? ref.path)
  if (copied && existsSync(original) && files.some(({ path }) => normalize(path) === original))
    throw new Refusal(
      `${original} already exists and will not be overwritten. Move it away to put the kept copy in its place.`,
    )

  const wanted = files
    .filter(({ path, isExtract }) => !isExtract && !existsSync(path))
    .map(({ path, mode = PRIVATE }): Wanted => {
      const read = (): Buffer => withFile(mountedPath(place.root, path), (file) => readAt(file, 0, file.stats.size))
      const facts = { kind: 'file', origin: 'recorded', mode, harness: false, warnings: [] } as const
      // A file that has appeared since the plan was made is left as it is.
      return { ...facts, path: normalize(path), onto: async (disk) => disk(normalize(path)) ?? read() }
    })
  const [entry] = library.entries([listed])
  const prepared = await restorer.prepare({
    title: `Put ${quoted(entry?.title ?? ref.id)} back into ${sourceName(ref.source)}`,
    files: wanted,
    root: wanted.reduce((root, { path }) => commonFolder(root, path), existingAbove(dirname(normalize(store)))),
    inPlace: true,
    picked: new Set(wanted.map(({ path }) => path)),
    stores: [],
  })
  const resume = resumeCommand((await library.open(listed)).graph.resume)
  const expiry = expiryOf({ ...ref, path: original }, entry?.updatedAt ?? Date.now())
  if (expiry && expiry.time < Date.now())
    prepared.plan.warnings.push(
      `By default, ${sourceName(ref.source)} deletes histories of this age, so it may delete this one again when it next starts. First increase the retention period in its settings.`,
    )
  return { ...prepared, followUp: () => (resume ? [resume] : []) }
}

function commonFolder(folder: string, path: string): string {
  return isWithin(folder, path) || dirname(folder) === folder ? folder : commonFolder(dirname(folder), path)
}
