// The commits of a kept history, stored so that they outlive the reflog and the repository. One file for each history.
import fs from 'node:fs'
import { join } from 'node:path'
import type { RunCommit } from '../../shared/commits.ts'
import { Refusal } from '../../shared/errors.ts'
import { lstatOf, namesIn } from '../io/files.ts'
import { readJson } from '../storage/json.ts'
import { arr, type Json, obj, str } from '../storage/shape.ts'
import { makeFolder, writeAtomically } from './disk.ts'
import { identityHash } from './identity.ts'
import type { Identity } from './notes.ts'

const FORMAT_VERSION = 1

export interface CommitLinks extends Identity {
  /** The history's stamp when its commits were looked for. */
  stamp: string
  commits: RunCommit[]
}

export const linksRoute = ({ source, id }: Identity): string => join('commits', `${identityHash(source, id)}.json`)

export const linksText = (links: CommitLinks): string =>
  `${JSON.stringify({ version: FORMAT_VERSION, ...links }, null, 2)}\n`

function commitIn({ hash, subject, node, branch, subagent, amendedBy }: Json): RunCommit[] {
  if (!/^[0-9a-f]{7,64}$/.test(str(hash) ?? '') || !str(node)) return []
  const commit: RunCommit = {
    hash: String(hash),
    subject: str(subject) ?? '',
    node: String(node),
    branch: str(branch) ?? null,
  }
  if (str(subagent)) commit.subagent = str(subagent)
  if (str(amendedBy)) commit.amendedBy = str(amendedBy)
  return [commit]
}

function recordAt(path: string): Json {
  try {
    return lstatOf(path) ? obj(readJson(path)) : {}
  } catch (error) {
    if (error instanceof Refusal) return {}
    throw error
  }
}

function linksAt(path: string): CommitLinks | null {
  const { version, source, id, stamp, commits } = recordAt(path)
  if (version !== FORMAT_VERSION) return null
  return {
    source: String(source),
    id: String(id),
    stamp: String(stamp),
    commits: arr(commits).map(obj).flatMap(commitIn),
  }
}

/** `home` is Backtrail's own folder, or the folder with the same layout inside a bundle. Null for a damaged file too. */
export const readLinks = (home: string, identity: Identity): CommitLinks | null =>
  linksAt(join(home, linksRoute(identity)))

export function allLinks(home: string): CommitLinks[] {
  const folder = join(home, 'commits')
  return namesIn(folder).flatMap((name) => (name.endsWith('.json') && linksAt(join(folder, name))) || [])
}

/** A file of a later release is left as it is. */
export function writeLinks(home: string, links: CommitLinks): void {
  const path = join(home, linksRoute(links))
  if (Number(recordAt(path).version) > FORMAT_VERSION) return
  makeFolder(join(home, 'commits'))
  writeAtomically(path, linksText(links))
}

export function removeLinks(home: string, identity: Identity): void {
  fs.rmSync(join(home, linksRoute(identity)), { force: true })
}
