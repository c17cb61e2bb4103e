// The paths that differ between two trees.
import type { Repository, TreeEntry } from './repository.ts'

/** A few small trees that name each other over and over can list billions of files. */
const MOST_ENTRIES = 100_000

type Entries = readonly TreeEntry[]

function isSame(a: TreeEntry | undefined, b: TreeEntry | undefined): boolean {
  return a?.oid === b?.oid && a?.kind === b?.kind && a?.executable === b?.executable
}

/** Sorted. Only folders that differ are read. Of a huge change, only the part nearest the root is given. */
export async function changedPaths(repository: Repository, before: Entries, after: Entries): Promise<string[]> {
  const inside = (entry: TreeEntry | undefined): Promise<Entries> | Entries =>
    entry?.kind === 'tree' ? repository.tree(entry.oid) : []
  const paths: string[] = []
  const folders = [{ prefix: '', before, after }]
  let seen = 0
  for (const folder of folders) {
    const old = new Map(folder.before.map((entry) => [entry.name, entry]))
    const now = new Map(folder.after.map((entry) => [entry.name, entry]))
    for (const name of new Set([...old.keys(), ...now.keys()])) {
      const [path, a, b] = [folder.prefix + name, old.get(name), now.get(name)]
      if (isSame(a, b)) continue
      if ([a, b].some((entry) => entry && entry.kind !== 'tree')) paths.push(path)
      if (seen > MOST_ENTRIES || (a?.kind !== 'tree' && b?.kind !== 'tree')) continue
      const next = { prefix: `${path}/`, before: await inside(a), after: await inside(b) }
      seen += next.before.length + next.after.length
      folders.push(next)
    }
  }
  return paths.sort()
}
