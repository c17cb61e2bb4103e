// Finds the objects that recordings refer to, for garbage collection and for verification.
import { join } from 'node:path'
import { messageOf } from '../../shared/errors.ts'
import type { Problem } from '../../shared/model.ts'
import { namesIn, stampOf } from '../io/files.ts'
import { pacer } from '../io/pacing.ts'
import type { MarkReachable } from '../vault/collect.ts'
import type { Vault } from '../vault/vault.ts'
import { scansFolder } from './recorder.ts'
import { projectFolders, type Recording, readRecording, recordingsIn } from './recordings.ts'
import { readScanCache } from './scan/scan-cache.ts'
import { walkTree } from './tree.ts'

export const allRecordings = (vault: Vault): string[] => projectFolders(vault).flatMap(recordingsIn)

export const treesOf = ({ entries }: Recording): string[] =>
  entries.flatMap(({ tree, targets }) => [tree ?? [], targets ?? []].flat())

export function scanCacheFiles(vault: Vault): string[] {
  return namesIn(scansFolder(vault)).flatMap((name) => (name.endsWith('.memory') ? join(scansFolder(vault), name) : []))
}

/** The scan caches are roots too, since the next snapshot refers to their objects without storing them again. */
export function recordedObjects(vault: Vault): MarkReachable {
  const seen = new Set<string>()
  const followed = new Set<string>()
  const isNew = (path: string): boolean => followed.size < followed.add(`${path} ${stampOf(path)}`).size
  return (live) => {
    const logged = allRecordings(vault).filter(isNew).map(readRecording).flatMap(treesOf)
    const cached = scanCacheFiles(vault)
      .filter(isNew)
      .flatMap((path) => [...readScanCache(path).values()].map(({ hash }) => hash))
    for (const tree of [...logged, ...cached]) walkTree(vault.objects, tree, seen, (hash) => live.add(hash))
  }
}

/** Reports the recordings' damaged lines, and each of their objects for which `check` throws. */
export async function damageInRecordings(
  vault: Vault,
  logs: Iterable<Recording>,
  check: (hash: string) => void = (hash) => vault.objects.read(hash),
): Promise<Problem[]> {
  const seen = new Set<string>()
  const checked = new Set<string>()
  const pace = pacer()
  const problems = new Map<string, Problem>()
  for (const log of logs) {
    const attempt = (work: () => void): void => {
      try {
        work()
      } catch (error) {
        problems.set(messageOf(error), { file: log.path, line: null, message: messageOf(error) })
      }
    }
    const visit = (hash: string): void => {
      if (!checked.has(hash)) attempt(() => check(hash))
      checked.add(hash)
    }
    for (const problem of log.problems) problems.set(`${problem.file} ${problem.line}`, problem)
    for (const tree of treesOf(log)) {
      attempt(() => walkTree(vault.objects, tree, seen, visit))
      await pace()
    }
  }
  return [...problems.values()]
}
