// Which files of a repository's folder are needed to read some objects, and all that those lead to.
import { join } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import { filesAt } from '../../io/files.ts'
import { pacer } from '../../io/pacing.ts'
import { folderSource } from './folder.ts'
import { isOid } from './refs.ts'
import { Repository } from './repository.ts'

export interface ObjectFiles {
  loose: string[]
  /** Every pack with its index, whatever else it holds. */
  packs: string[]
}

type Kind = 'commit' | 'tree' | 'blob'

/** What is missing or damaged leads nowhere, and neither does a root that turns out to be a blob. */
async function linksOf(repository: Repository, oid: string, kind: Kind): Promise<[string, Kind][]> {
  try {
    if (kind === 'blob') return []
    if (kind === 'tree')
      return (await repository.tree(oid)).map((entry) => [entry.oid, entry.kind === 'tree' ? 'tree' : 'blob'])
    const { tree, parent } = await repository.commit(oid)
    return parent === null
      ? [[tree, 'tree']]
      : [
          [tree, 'tree'],
          [parent, 'commit'],
        ]
  } catch (error) {
    if (error instanceof Refusal) return []
    throw error
  }
}

/** `roots` are of `rootKind`, or blobs. First parents are followed, as `Repository` does. */
export async function* objectsBehind(
  root: string,
  gitdir: string,
  roots: readonly string[],
  rootKind: Kind,
): AsyncGenerator<{ oid: string; type: Kind }> {
  const repository = new Repository(join(root, gitdir), folderSource(root, gitdir))
  const reached = new Map<string, Kind>(roots.map((oid) => [oid, rootKind]))
  const pace = pacer()
  // A map's iterator reaches what is added on the way.
  for (const [oid, type] of reached) {
    yield { oid, type }
    for (const [next, nextType] of await linksOf(repository, oid, type)) reached.set(next, nextType)
    await pace()
  }
}

export async function objectFilesBehind(
  root: string,
  gitdir: string,
  roots: readonly string[],
  rootKind: Kind = 'commit',
): Promise<ObjectFiles> {
  const folder = join(root, gitdir, 'objects')
  const all = filesAt(root, gitdir, 'objects')
  const oidAt = (path: string): string => path.slice(folder.length).replace(/[\\/]/g, '')
  const unreached = new Map(all.filter((path) => isOid(oidAt(path))).map((path) => [oidAt(path), path]))
  const loose: string[] = []
  for await (const { oid } of objectsBehind(root, gitdir, roots, rootKind)) {
    if (unreached.size === 0) break
    const path = unreached.get(oid)
    if (path !== undefined) loose.push(path)
    unreached.delete(oid)
  }
  return { loose, packs: all.filter((path) => /[\\/]pack[\\/][^\\/]+\.(pack|idx)$/.test(path.slice(folder.length))) }
}
