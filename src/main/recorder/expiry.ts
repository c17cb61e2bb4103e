// Finds and deletes the recordings that exceed the age or size limit, oldest first.

import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { DAY_MS } from '../../shared/format.ts'
import type { RecorderLimits } from '../../shared/recording.ts'
import { bytesAt } from '../io/disk-usage.ts'
import { lstatOf } from '../io/files.ts'
import { mapPaced } from '../io/pacing.ts'
import { readJson } from '../storage/json.ts'
import { num, obj } from '../storage/shape.ts'
import { linesOf } from '../vault/checked-lines.ts'
import { readKeptLog, requireUndamaged } from '../vault/copies/kept-log.ts'
import { writeAtomically } from '../vault/disk.ts'
import type { Vault } from '../vault/vault.ts'
import { historiesOfRecording } from './of-histories.ts'
import { type Recording, readRecordingIfThere, recordingsFolder, recordingsIn, timeRangeOf } from './recordings.ts'
import { allRecordings, scanCacheFiles } from './roots.ts'
import { sizesOfRecordings } from './summaries.ts'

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

/** Drops the entries that follow the last one up to that time. The caller must hold the vault's exclusive lock. */
export function truncateRecording(path: string, until: number): void {
  const { entries } = readRecordingIfThere(path)
  const count = entries.findLastIndex(({ time }) => time <= until) + 1
  if (count < entries.length) writeAtomically(path, linesOf(entries.slice(0, count)))
}

/** Returns a function that says whether a recording is that of a history which is kept now. */
export function isKeptIn(vault: Vault): (log: Recording) => boolean {
  const kept = readKeptLog(vault)
  requireUndamaged(kept)
  const keptFor = historiesOfRecording(
    kept.copies.flatMap(({ source, members }) =>
      members.map(([id, , project, from, to]) => ({ source, id, project, from, to })),
    ),
  )
  return (log) => keptFor(log).length > 0
}

/** The recordings that exceed the limits, other than those of kept histories. */
export async function expiredRecordings(vault: Vault): Promise<Recording[]> {
  const { days, gigabytes } = limitsOf(vault)
  const isKept = isKeptIn(vault)
  const unkept = await mapPaced(allRecordings(vault), (path) => {
    const log = readRecordingIfThere(path)
    return isKept(log) ? [] : [{ log, lastTime: lastTimeOf(log) }]
  })
  const newestFirst = unkept.flat().sort((a, b) => b.lastTime - a.lastTime)
  const recent = newestFirst.filter(({ lastTime }) => Date.now() - lastTime <= days * DAY_MS)
  // Sizing the recordings means reading all their listings, which is needless while the whole vault is within the limit.
  const mayExceed = (await bytesAt(vault.folder)) > gigabytes * 1e9
  const sizes = await sizesOfRecordings(vault, mayExceed ? recent.map(({ log }) => log.path) : [])
  let total = 0
  const firstOver = sizes.findIndex((bytes, position) => {
    total += bytes
    return position > 0 && total > gigabytes * 1e9
  })
  return newestFirst.slice(firstOver < 0 ? recent.length : firstOver).map(({ log }) => log)
}
