// The journal's format, which docs/internals/formats.md describes. It is user data: every later release must read
// version 1.
import { isAbsolute } from 'node:path'
import * as z from 'zod/mini'
import { Refusal } from '../../../shared/errors.ts'
import { LIMITS } from '../../io/limits.ts'
import { readJson } from '../../storage/json.ts'
import { num, obj } from '../../storage/shape.ts'

export const FORMAT_VERSION = 1

const hash = z.string().check(z.regex(/^[0-9a-f]{64}$/))
const mode = z.int().check(z.gte(0), z.lte(0o7777))
const absolutePath = z.string().check(z.refine(isAbsolute))
const owner = z.object({ uid: z.int(), gid: z.int() })

const fileState = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('missing') }),
  z.object({ kind: z.literal('file'), hash, mode, owner: z.nullable(owner) }),
  z.object({ kind: z.literal('symlink'), hash }),
])

const change = z.object({
  path: z.string(),
  target: absolutePath,
  origin: z.enum(['recorded', 'derived']),
  before: fileState,
  after: fileState,
})

/** A null mode leaves it to the umask. */
const folder = z.object({ path: absolutePath, mode: z.nullable(mode) })

const restoreRecord = z.object({
  version: z.literal(FORMAT_VERSION),
  title: z.string(),
  time: z.number(),
  root: z.nullable(z.string()),
  /** Names this restore's temporary files, and tells it from a pruned one that had the same id. */
  token: z.string().check(z.regex(/^[0-9a-f]{16}$/)),
  /** `whole`: the user left out no file of that restore. */
  undoes: z.nullable(z.object({ id: z.string(), whole: z.boolean() })),
  changes: z.array(change),
  madeFolders: z.array(folder),
  removedFolders: z.array(folder),
})

export type FileState = z.infer<typeof fileState>
export type Change = z.infer<typeof change>
export type Folder = z.infer<typeof folder>
export type RestoreRecord = z.infer<typeof restoreRecord>

export class NewerJournal extends Refusal {}

/** Reads one of the journal's JSON files, each of which states its version. */
export function readVersioned(path: string): unknown {
  const value = readJson(path)
  const version = num(obj(value).version)
  if (version === undefined) throw new Refusal(`${path} has no format version.`)
  if (version <= FORMAT_VERSION) return value
  throw new NewerJournal(
    `${path} has journal format ${version}, and this Backtrail reads up to ${FORMAT_VERSION}. Update Backtrail to restore or undo.`,
  )
}

export function readRecord(path: string): RestoreRecord {
  const { data, error } = restoreRecord.safeParse(readVersioned(path))
  if (error) throw new Refusal(`${path} is damaged at "${error.issues[0]?.path.join('.')}".`)
  return data
}

export function serialized(value: { version: number }): Buffer[] {
  const bytes = Buffer.from(`${JSON.stringify(value)}\n`)
  // A record that could not be read again could not be undone.
  if (bytes.length > LIMITS.fileBytes) throw new Refusal('There are too many files for one restore.')
  return [bytes]
}

export function hashesIn({ changes }: RestoreRecord): string[] {
  return changes.flatMap(({ before, after }) => [before, after]).flatMap((state) => ('hash' in state ? state.hash : []))
}
