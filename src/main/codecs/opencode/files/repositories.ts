// The snapshot repositories of a worktree. Releases lay them out in two ways, and a project's id can change.
import { createHash } from 'node:crypto'
import { join } from 'node:path'
import { isSameProject } from '../../../../shared/projects.ts'
import { filesAt, firstBytes, namesIn, pathInside, toText } from '../../../io/files.ts'
import { isOid } from '../../../storage/git/refs.ts'
import { alternatesOf, ShadowObjects } from '../../../storage/git/shadow.ts'
import { obj, str } from '../../../storage/shape.ts'
import type { Message, Session } from '../records.ts'

const METADATA_BYTES = 1024 * 1024
const WORKTREE = /^\s*worktree\s*=\s*"?(.*?)"?\s*$/m

export interface Worktree {
  /** The repositories' paths, relative to the data folder. */
  gitdirs: string[]
  /** The repositories' objects, including those that they borrow from the project. */
  objects: ShadowObjects
  /** The repositories' `info/exclude` rules, which name the files that are too large. */
  excluded: string
  /** The small files that were read to find all this. */
  metadataFiles: string[]
}

export function treesIn({ info, parts }: Message): { root: string; hash: string }[] {
  const root = str(obj(info.path).root)
  return parts.flatMap(({ snapshot: hash }) => (root && typeof hash === 'string' && isOid(hash) ? { root, hash } : []))
}

const nameOf = (root: string): string => createHash('sha1').update(root).digest('hex')

/** Where a copy holds a worktree's objects, from the data folder. It is found there whatever the project's id. */
export const gitdirInCopies = (root: string): string => join('snapshot', 'global', nameOf(root))

const textAt = (path: string | undefined): string => (path ? toText(firstBytes(path, METADATA_BYTES)) : '')

/** Whether the repository belongs to the worktree `root`. Only the `worktree` line of its `config` is parsed. */
function isFor(home: string, gitdir: string, root: string): boolean {
  const worktree = WORKTREE.exec(textAt(filesAt(home, gitdir, 'config')[0]))?.[1]
  return isSameProject(worktree?.replaceAll('\\\\', '\\') ?? null, root)
}

function find({ ref: { home }, projectId }: Session, root: string): Worktree {
  const inFolder = (route: string): string[] => {
    const folder = pathInside(home, route)
    return (folder ? namesIn(folder) : [])
      .filter((name) => isOid(name) || name === 'global')
      .map((name) => join(route, name))
  }
  const projects = inFolder('snapshot')
  const hashed = nameOf(root)
  const own = join('snapshot', projectId)
  const gitdirs = [...projects.flatMap(inFolder), ...projects].filter(
    (gitdir) =>
      (gitdir.endsWith(hashed) || gitdir === own || isFor(home, gitdir, root)) && pathInside(home, gitdir, 'objects'),
  )
  const inEach = (...route: string[]): string[] => gitdirs.flatMap((gitdir) => filesAt(home, gitdir, ...route))
  const borrowed = new Set(gitdirs.flatMap((gitdir) => alternatesOf(home, gitdir)))
  return {
    gitdirs,
    objects: new ShadowObjects(home, gitdirs, [...borrowed]),
    excluded: inEach('info', 'exclude').map(textAt).join('\n'),
    metadataFiles: [...inEach('config'), ...inEach('info', 'exclude'), ...inEach('objects', 'info', 'alternates')],
  }
}

export class Repositories {
  readonly #session: Session
  readonly #found = new Map<string, Worktree>()

  constructor(session: Session) {
    this.#session = session
  }

  of(root: string): Worktree {
    const worktree = this.#found.get(root) ?? find(this.#session, root)
    this.#found.set(root, worktree)
    return worktree
  }
}
