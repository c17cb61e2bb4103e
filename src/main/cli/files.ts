import { isUtf8 } from 'node:buffer'
import { Refusal } from '../../shared/errors.ts'
import type { Engine } from '../engine/engine.ts'
import { exactFile } from '../engine/exact-file.ts'
import { isBinary } from '../engine/files/content.ts'
import { patchBetween } from '../engine/files/patch.ts'
import type { CommonOptions } from './options.ts'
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
  engine: Engine,
  id: string,
  node: string,
  name: string | undefined,
  options: CommonOptions,
): Promise<void> {
  const { tree } = await engine.open(id, options.in)
  const { path, kind, origin, bytes, sha256 } = await exactFile(tree, node, name)
  if (options.json) return printJson({ path, kind, origin, sha256: sha256(), base64: bytes.toString('base64') })
  if (process.stdout.isTTY && isBinary(bytes)) throw new Refusal(`${path} is binary. Send the output to a file.`)
  return writeContent(bytes)
}

export async function diff(
  engine: Engine,
  id: string,
  from: string,
  to: string,
  options: CommonOptions & { harness?: boolean },
): Promise<void> {
  const { tree } = await engine.open(id, options.in)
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
