import { isUtf8 } from 'node:buffer'
import { type ChangedFile, isAgents } from '../../shared/changes.ts'
import { Refusal } from '../../shared/errors.ts'
import { describeUnrecorded } from '../../shared/recording.ts'
import type { Engine } from '../engine/engine.ts'
import { exactFile, isBinary } from '../engine/reading.ts'
import { type CommonOptions, type SideOptions, sideIn } from './options.ts'
import { print, printJson, type Style, warn, writeBytes, writeContent } from './terminal.ts'

const PATCH_STYLES: [RegExp, Style][] = [
  [/^(diff |--- |\+\+\+ )/, 'bold'],
  [/^#/, 'dim'],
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
  const { files } = await engine.open(id, options.in)
  const { path, kind, origin, doubt, bytes, notes, sha256 } = await exactFile(files, node, name, sideIn(options))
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

/** A JSON string cannot carry bytes that are not UTF-8. */
function patchFields(bytes: Buffer): { patch: string; base64: string | undefined } {
  return { patch: bytes.toString(), base64: isUtf8(bytes) ? undefined : bytes.toString('base64') }
}

export async function diff(engine: Engine, id: string, from: string, to: string, options: PatchOptions): Promise<void> {
  const opened = await engine.open(id, options.in)
  const { bytes, changed, notes, withheld } = await engine.patchBetween(opened, from, to, Boolean(options.harness))
  if (options.json)
    return printJson({ files: changed.map(({ path, change }) => ({ path, change })), ...patchFields(bytes), notes })
  await printPatch(bytes)
  if (changed.length + withheld.length === 0) warn('No file differs.')
  for (const note of notes) warn(note)
}

export async function changes(
  engine: Engine,
  id: string,
  node: string | undefined,
  options: PatchOptions & { stat?: boolean },
): Promise<void> {
  const opened = await engine.open(id, options.in)
  const scope = node === undefined ? ({ of: 'history' } as const) : await engine.scopeNamed(opened, node)
  const { files, patch, comments, notes, blindSpots } = await engine.changes(opened, scope, Boolean(options.harness))
  const unrecorded = await engine.whyUnrecorded(opened)
  if (unrecorded) notes.push(describeUnrecorded(unrecorded))
  if (options.json) return printJson({ files, ...patchFields(patch), notes, blindSpots })
  if (options.stat) await printStats(files)
  else await printPatch(Buffer.concat([patch, Buffer.from(comments)]))
  if (files.length === 0) warn('No file is known to have changed.')
  for (const note of notes) warn(note)
}

async function printStats(files: readonly ChangedFile[]): Promise<void> {
  const others = files.filter((file) => !isAgents(file))
  for (const file of files.filter(isAgents)) await printStat(file)
  if (others.length > 0) await print(['bold', 'Changes that may not be the agent’s:'])
  for (const file of others) await printStat(file)
}

function printStat({ path, from, change, added, removed, missing }: ChangedFile): Promise<void> {
  const count = (sign: string, lines: number | null): string => (lines === null ? '?' : sign + lines).padStart(6)
  const name = from === undefined ? path : `${from} → ${path}`
  return print(['green', count('+', added)], ['red', count('-', removed)], `  ${change.padEnd(9)}${name}`, [
    'dim',
    missing ? '  content not known' : '',
  ])
}
