// What is stored of each fork, in a folder of its own. docs/internals/formats.md describes the format.
import fs from 'node:fs'
import { join } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import type { ForkOrigin } from '../../shared/fork.ts'
import type { Resume } from '../../shared/model.ts'
import { namesIn } from '../io/files.ts'
import { noteOmission } from '../io/omissions.ts'
import { readJson } from '../storage/json.ts'
import { arr, num, obj, str } from '../storage/shape.ts'
import { writeAtomically } from './disk.ts'

const FORMAT_VERSION = 1
const RECORD = /^([0-9a-f]{12})\.json$/
export const SUMMARY_FILE = 'summary.md'
export const STAMPS_FILE = 'files.json'

export interface StoredFork {
  id: string
  createdAt: number
  /** The record outlasts the folder, so that its sessions stay listed under their origin. */
  removedAt: number | null
  origin: ForkOrigin
  folder: string
  /** Where the agent runs: `folder`, or the project's folder in it. */
  project: string
  /** `repository` is the git folder that the worktrees share. Null for a plain folder. */
  git: { repository: string; branch: string; commit: string } | null
  resume: Resume | null
  folderNote: string | null
}

export const forksFolder = (home: string): string => join(home, 'forks')
/** Holds the summary, the copy of the conversation, and the stamps of the files as they were written. */
export const forkFiles = (home: string, id: string): string => join(forksFolder(home), id)

function readFork(path: string, id: string): StoredFork {
  const damaged = new Refusal(`${path} is damaged, or of a later release of Backtrail.`)
  const required = <T>(value: T | undefined): T => {
    if (value === undefined) throw damaged
    return value
  }
  const text = (value: unknown): string => required(str(value) || undefined)
  const { version, createdAt, removedAt, origin, folder, project, git, resume, folderNote } = obj(readJson(path))
  if (version !== FORMAT_VERSION) throw damaged
  const { repository, branch, commit } = obj(git)
  const { argv, first } = obj(resume)
  return {
    id,
    createdAt: required(num(createdAt)),
    removedAt: num(removedAt) ?? null,
    origin: { source: text(obj(origin).source), id: text(obj(origin).id), node: text(obj(origin).node) },
    folder: text(folder),
    project: text(project),
    folderNote: str(folderNote) ?? null,
    git: git ? { repository: text(repository), branch: text(branch), commit: text(commit) } : null,
    resume: resume
      ? { cwd: text(project), argv: arr(argv).map(text), first: first ? arr(first).map(text) : undefined }
      : null,
  }
}

/** Oldest first. A record that cannot be read is reported as an omission, and is never overwritten. */
export function readForks(home: string): StoredFork[] {
  const forks = namesIn(forksFolder(home)).flatMap((name) => {
    const id = RECORD.exec(name)?.[1]
    const path = join(forksFolder(home), name)
    try {
      return id ? readFork(path, id) : []
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      noteOmission(path, error.message)
      return []
    }
  })
  return forks.sort((a, b) => a.createdAt - b.createdAt)
}

export function writeFork(home: string, { id, resume, ...fork }: StoredFork): void {
  const record = { version: FORMAT_VERSION, ...fork, resume: resume && { argv: resume.argv, first: resume.first } }
  writeAtomically(join(forksFolder(home), `${id}.json`), `${JSON.stringify(record, null, 2)}\n`)
}

/** Deletes what the forks of these histories hold of their conversations. The forks' folders stay. */
export function forgetConversations(home: string, source: string, ids: ReadonlySet<string>): void {
  for (const fork of readForks(home).filter(({ origin }) => origin.source === source && ids.has(origin.id))) {
    const folder = forkFiles(home, fork.id)
    const names = namesIn(folder).filter((name) => name !== STAMPS_FILE)
    for (const name of names) fs.rmSync(join(folder, name), { force: true })
    const words = [...(fork.resume?.first ?? []), ...(fork.resume?.argv ?? [])]
    if (words.some((word) => word.startsWith(folder))) writeFork(home, { ...fork, resume: null })
  }
}
