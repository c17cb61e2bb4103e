import { isUtf8 } from 'node:buffer'
import { Refusal } from '../../shared/errors.ts'
import type { Engine } from '../engine/engine.ts'
import { exactFile } from '../engine/exact-file.ts'
import { isBinary } from '../engine/files/content.ts'
import { netChange } from '../engine/files/net-change.ts'
import { isHarness } from '../engine/files/pairs.ts'
import { type Patch, patchBetween, patchOf } from '../engine/files/patch.ts'
import { type CommonOptions, type SideOptions, sideIn } from './options.ts'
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
  options: CommonOptions & SideOptions,
): Promise<void> {
  const { tree } = await engine.open(id, options.in)
  const { path, kind, origin, doubt, bytes, notes, sha256 } = await exactFile(tree, node, name, sideIn(options))
  if (options.json)
    return printJson({
      path,
      kind,
      origin,
      doubt,
      notes: notes.length > 0 ? notes : undefined,
      sha256: sha256(),
      base64: bytes.toString('base64'),
    })
  if (process.stdout.isTTY && isBinary(bytes)) throw new Refusal(`${path} is binary. Send the output to a file.`)
  for (const note of notes) warn(note)
  return writeContent(bytes)
}

type PatchOptions = CommonOptions & { harness?: boolean }

async function report({ bytes, files, notes }: Patch, options: PatchOptions): Promise<void> {
  if (options.json) {
    // A JSON string cannot carry bytes that are not UTF-8.
    const base64 = isUtf8(bytes) ? undefined : bytes.toString('base64')
    return printJson({ files, patch: bytes.toString(), base64, notes })
  }
  await printPatch(bytes)
  if (files.length === 0) warn('No file differs.')
  for (const note of notes) warn(note)
}

export async function diff(engine: Engine, id: string, from: string, to: string, options: PatchOptions): Promise<void> {
  const { tree } = await engine.open(id, options.in)
  const patch = await patchBetween(tree, from, to, Boolean(options.harness))
  return report({ ...patch, files: patch.files.filter(({ omitted }) => !omitted) }, options)
}

export async function changes(
  engine: Engine,
  id: string,
  node: string | undefined,
  options: PatchOptions,
): Promise<void> {
  const pairs = await netChange((await engine.open(id, options.in)).tree, node)
  return report(await patchOf(pairs.filter((pair) => options.harness || !isHarness(pair))), options)
}
