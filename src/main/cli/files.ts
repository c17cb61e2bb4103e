import { Refusal } from '../../shared/errors.ts'
import { sha256 } from '../codecs/common/files.ts'
import { patchBetween } from '../engine/files/patch.ts'
import { namedFile, requiredSnapshot, snapshotsOf } from '../engine/files/snapshots.ts'
import type { Library } from '../library/library.ts'
import { type CommonOptions, openHistory } from './context.ts'
import { printJson, warn, writeContent } from './terminal.ts'

export async function cat(
  library: Library,
  id: string,
  node: string,
  name: string | undefined,
  options: CommonOptions,
): Promise<void> {
  const { tree } = await openHistory(library, id, options)
  const file = namedFile(await requiredSnapshot(tree, node), snapshotsOf(tree).root, name)
  if (file.kind === 'absent') throw new Refusal(`${file.path} did not exist at ${node}.`)
  const bytes = await file.read()
  if (!options.json) return writeContent(bytes)
  return printJson({ path: file.path, origin: file.origin, sha256: sha256(bytes), base64: bytes.toString('base64') })
}

export async function diff(
  library: Library,
  id: string,
  from: string,
  to: string,
  options: CommonOptions & { harness?: boolean },
): Promise<void> {
  const { tree } = await openHistory(library, id, options)
  const { bytes, changed, notes } = await patchBetween(tree, from, to, Boolean(options.harness))
  if (options.json)
    return printJson({ files: changed.map(({ path, change }) => ({ path, change })), patch: bytes.toString(), notes })
  await writeContent(bytes)
  for (const note of notes) warn(note)
}
