import { isUtf8 } from 'node:buffer'
import { Refusal } from '../../shared/errors.ts'
import { isBinary } from '../engine/files/content.ts'
import { patchBetween } from '../engine/files/patch.ts'
import { namedFile, requiredSnapshot, snapshotsOf } from '../engine/files/snapshots.ts'
import { sha256 } from '../io/files.ts'
import type { Library } from '../library/library.ts'
import { type CommonOptions, openHistory } from './context.ts'
import { fromProject } from './file-names.ts'
import { print, printJson, type Style, warn, writeBytes, writeContent } from './terminal.ts'

const PATCH_STYLES: [RegExp, Style][] = [
  [/^(diff |--- |\+\+\+ )/, 'bold'],
  [/^@@/, 'cyan'],
  [/^\+/, 'green'],
  [/^-/, 'red'],
]

async function printPatch(patch: Buffer): Promise<void> {
  if (!process.stdout.isTTY) return writeBytes(patch)
  for (const line of patch.toString().split(/\r?\n/).slice(0, -1))
    await print([PATCH_STYLES.find(([pattern]) => pattern.test(line))?.[1] ?? 'reset', line])
}

export async function cat(
  library: Library,
  id: string,
  node: string,
  name: string | undefined,
  options: CommonOptions,
): Promise<void> {
  const { tree } = await openHistory(library, id, options)
  const { root } = snapshotsOf(tree)
  const file = namedFile(await requiredSnapshot(tree, node), root, name && fromProject(root, name))
  if (file.kind === 'absent') throw new Refusal(`${file.path} did not exist at ${node}.`)
  const bytes = await file.read()
  const { path, kind, origin } = file
  if (options.json) return printJson({ path, kind, origin, sha256: sha256(bytes), base64: bytes.toString('base64') })
  if (process.stdout.isTTY && isBinary(bytes)) throw new Refusal(`${path} is binary. Send the output to a file.`)
  return writeContent(bytes)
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
  if (options.json) {
    const files = changed.map(({ path, change }) => ({ path, change }))
    // A JSON string cannot carry bytes that are not UTF-8.
    const base64 = isUtf8(bytes) ? undefined : bytes.toString('base64')
    return printJson({ files, patch: bytes.toString(), base64, notes })
  }
  await printPatch(bytes)
  if (changed.length === 0) warn('No file differs.')
  for (const note of notes) warn(note)
}
