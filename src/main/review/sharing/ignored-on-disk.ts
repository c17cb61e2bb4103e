// The ignored files in a project as it is now. A tool's own trees never hold them, but can hold a copy of one.
import fs from 'node:fs'
import { join } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import { isWithin, readBytes, statOf } from '../../io/files.ts'
import type { Host } from '../../io/host.ts'
import { pacer } from '../../io/pacing.ts'
import { gitFolderOf } from '../../storage/git/worktree/git-folder.ts'
import { gitignoreIn, IgnoreRules } from '../../storage/git/worktree/ignore-rules.ts'

const MOST_ENTRIES = { outsideIgnoredFolders: 250_000, inIgnoredFolders: 20_000 }
/** Ignored folders that tools fill, often with copies of the project's own files. */
const GENERATED =
  /^(node_modules|bower_components|vendor|\.?venv|__pycache__|_?build|dist|out|lib|target|bin|obj|coverage|_site|public|\.(cache|gradle|history|next|nuxt|output|svelte-kit|tox|turbo))$/

type Folder = [path: string, rules: IgnoreRules]

function entriesIn(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true })
  } catch {
    // A folder that is gone or unreadable has nothing to compare with.
    return []
  }
}

function hasBytes(path: string, bytes: Buffer): boolean {
  try {
    return readBytes(path).equals(bytes)
  } catch (error) {
    if (error instanceof Refusal) return false
    throw error
  }
}

/** Returns a test for whether an ignored file has these bytes. Only a file of the same size is opened. */
export async function ignoredOnDisk(root: string, host: Host): Promise<(bytes: Buffer) => boolean> {
  const bySize = new Map<number, Set<string>>()
  const ordinary: Folder[] = isWithin(root, host.home) ? [] : [[root, IgnoreRules.above(root, host)]]
  const ignored: Folder[] = []
  const pace = pacer()

  function visit([folder, outer]: Folder): number {
    const rules = outer.with(gitignoreIn(folder))
    const entries = entriesIn(folder).filter(({ name }) => name !== '.git')
    for (const entry of entries) {
      const { name } = entry
      const path = join(folder, name)
      if (entry.isDirectory()) {
        const inner = rules.inside(name)
        if (!inner.isExcluded) ordinary.push([path, inner.orNestedRepository(path)])
        else if (!GENERATED.test(name) && !gitFolderOf(path)) ignored.push([path, inner])
      } else if (rules.matches(name, false) && !rules.tracks(name, false)) {
        const stats = entry.isFile() ? statOf(path) : null
        if (stats) bySize.set(stats.size, (bySize.get(stats.size) ?? new Set<string>()).add(path))
      }
    }
    return entries.length
  }

  /** Shallowest first. `folders` grows on the way. */
  async function walk(folders: readonly Folder[], mostEntries: number): Promise<void> {
    let entries = 0
    for (const folder of folders) {
      entries += visit(folder)
      if (entries > mostEntries) return
      await pace()
    }
  }

  await walk(ordinary, MOST_ENTRIES.outsideIgnoredFolders)
  await walk(ignored, MOST_ENTRIES.inIgnoredFolders)
  return (bytes) => [...(bySize.get(bytes.length) ?? [])].some((path) => hasBytes(path, bytes))
}
