// Deletes recordings when they exceed the age or size limit, oldest first. Recordings of kept histories are never
// deleted.

import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import { DAY_MS } from '../../shared/format.ts'
import type { RecorderLimits } from '../../shared/recording.ts'
import { lstatOf } from '../io/files.ts'
import { readJson } from '../storage/json.ts'
import { num, obj } from '../storage/shape.ts'
import { readKeptLog, requireUndamaged } from '../vault/copies/kept-log.ts'
import { writeAtomically } from '../vault/disk.ts'
import type { Vault } from '../vault/vault.ts'
import { historiesOfRecording } from './of-histories.ts'
import { type Recording, readRecording, recordingsFolder, recordingsIn, timeRangeOf } from './recordings.ts'
import { allRecordings, scanCacheFiles, treesOf } from './roots.ts'
import { walkTree } from './tree.ts'

const DEFAULT_LIMITS: RecorderLimits = { days: 30, gigabytes: 5 }

const limitsFile = ({ folder }: Vault): string => join(folder, 'limits.json')

/** Throws if the file cannot be read, because falling back to the defaults could delete recordings too early. */
export function limitsOf(vault: Vault): RecorderLimits {
  const stored = lstatOf(limitsFile(vault)) ? obj(readJson(limitsFile(vault))) : {}
  return { days: num(stored.days) ?? DEFAULT_LIMITS.days, gigabytes: num(stored.gigabytes) ?? DEFAULT_LIMITS.gigabytes }
}

export function setLimits(vault: Vault, change: Partial<RecorderLimits>): void {
  const { days = limitsOf(vault).days, gigabytes = limitsOf(vault).gigabytes } = change
  vault.create()
  writeAtomically(limitsFile(vault), `${JSON.stringify({ days, gigabytes })}\n`)
}

const lastTimeOf = ({ entries, path }: Recording): number => timeRangeOf(entries)?.[1] ?? lstatOf(path)?.mtimeMs ?? 0

/** Pairs each recording with its size. An object that several recordings share counts for the first of them. */
export function withSizes({ objects }: Vault, logs: readonly Recording[]): [Recording, number][] {
  const seen = new Set<string>()
  const counted = new Set<string>()
  return logs.map((log) => {
    let bytes = lstatOf(log.path)?.size ?? 0
    const count = (hash: string): void => {
      if (!counted.has(hash)) bytes += objects.storedBytes(hash) ?? 0
      counted.add(hash)
    }
    try {
      for (const tree of treesOf(log)) walkTree(objects, tree, seen, count)
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
    }
    return [log, bytes]
  })
}

const deletionMarker = ({ folder }: Vault): string => join(folder, 'deleted')

/** A session that started by this time may have had a recording that has been deleted. */
export const deletedUpTo = (vault: Vault): number => lstatOf(deletionMarker(vault))?.mtimeMs ?? 0

function markDeleted(vault: Vault, paths: readonly string[]): void {
  const time = paths.reduce((latest, path) => Math.max(latest, lstatOf(path)?.mtimeMs ?? 0), deletedUpTo(vault))
  try {
    fs.writeFileSync(deletionMarker(vault), '', { mode: 0o600 })
    fs.utimesSync(deletionMarker(vault), time / 1000, time / 1000)
  } catch {
    // A full disk must not keep recordings from being deleted.
  }
}

/**
 * Also deletes the scan cache of each project that has no recording left. The objects are left to garbage collection.
 */
export function removeRecordings(vault: Vault, paths: readonly string[]): void {
  const projects = new Set(paths.map((path) => basename(dirname(path))))
  markDeleted(vault, paths)
  for (const path of paths) fs.rmSync(path, { force: true })
  for (const cacheFile of scanCacheFiles(vault)) {
    const project = basename(cacheFile, '.memory')
    if (projects.has(project) && recordingsIn(join(recordingsFolder(vault), project)).length === 0) fs.rmSync(cacheFile)
  }
}

export async function expire(vault: Vault): Promise<void> {
  const { days, gigabytes } = limitsOf(vault)
  const kept = readKeptLog(vault)
  requireUndamaged(kept)
  const keptFor = historiesOfRecording(
    kept.copies.flatMap(({ source, members }) =>
      members.map(([id, , project, from, to]) => ({ source, id, project, from, to })),
    ),
  )
  const logs = allRecordings(vault)
    .map(readRecording)
    .filter((log) => keptFor(log).length === 0)
    .sort((a, b) => lastTimeOf(b) - lastTimeOf(a))
  let total = 0
  const expired = withSizes(vault, logs).filter(([log, bytes], position) => {
    total += bytes
    return Date.now() - lastTimeOf(log) > days * DAY_MS || (position > 0 && total > gigabytes * 1e9)
  })
  // A recording that has gained an entry since it was read is no longer expired.
  const isUnchanged = ([log]: [Recording, number]): boolean =>
    readRecording(log.path).entries.length === log.entries.length
  if (expired.length > 0)
    await vault.withExclusiveLock(() =>
      removeRecordings(
        vault,
        expired.filter(isUnchanged).map(([{ path }]) => path),
      ),
    )
}
