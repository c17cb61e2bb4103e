// Lists the files of a session, for a kept copy or a bundle.
import { basename, dirname } from 'node:path'
import { filesAt } from '../../io/files.ts'
import { type Extract, linesAt } from '../../storage/extract.ts'
import { recordsFrom } from '../../storage/growing-file.ts'
import type { HistoryFile } from '../codec.ts'
import { eventOf } from './records.ts'
import { snapshotsOf } from './snapshots.ts'
import { type CopilotRef, LOG, SNAPSHOTS, WORKSPACE } from './stores.ts'

const besideLog = (log: string, ...route: string[]): string[] =>
  basename(log) === LOG ? filesAt(dirname(log), ...route) : []

export async function filesOf({ path, subagent }: CopilotRef): Promise<HistoryFile[]> {
  const log = filesAt(dirname(path), basename(path))
  if (subagent || log.length === 0) return log.map((file) => ({ path: file, shared: true }))
  const states = [WORKSPACE, `${SNAPSHOTS}/index.json`, `${SNAPSHOTS}/tracking.json`].flatMap((name) =>
    besideLog(path, name),
  )
  return [
    ...[...log, ...states].map((file) => ({ path: file, shared: false })),
    ...besideLog(path, SNAPSHOTS, 'backups').map((file) => ({ path: file, shared: false, isPrunable: true })),
  ]
}

/** A subagent that is copied without its session gets a log of its own events, so that the session's stay behind. */
export async function extractsOf(refs: readonly CopilotRef[]): Promise<Extract[]> {
  const [first] = refs
  if (!first?.subagent) return []
  const ids = new Set<unknown>(refs.map(({ id }) => id))
  const lines = recordsFrom(first.path).flatMap((record) => {
    const { type, agent, data } = eventOf(record)
    const isTask = type === 'tool.execution_start' && data.toolCallId === first.subagent?.call
    const isNeeded = ids.has(agent) || isTask || type === 'session.start'
    return isNeeded ? [JSON.stringify(record)] : []
  })
  return [linesAt(first.path, [...lines])]
}

/**
 * Copilot CLI also backs up ignored files that a command names, such as `.env`. A bundle leaves those backups out, and
 * those that the index does not yet list, since their paths are unknown.
 */
export async function redactedFilesOf(
  [ref]: readonly CopilotRef[],
  isWithheld: (path: string, isReported: boolean) => Promise<boolean>,
): Promise<Extract[]> {
  if (!ref || ref.subagent) return []
  const files = snapshotsOf(ref.path).turns.flatMap((turn) => turn.files)
  const byBackup = Map.groupBy(files, ({ preimage }) => preimage.backupFile)
  const leftOut: Extract[] = []
  for (const backup of besideLog(ref.path, SNAPSHOTS, 'backups')) {
    const verdicts = await Promise.all(
      byBackup.get(basename(backup))?.map(({ path }) => isWithheld(path, true)) ?? [true],
    )
    if (verdicts.includes(true)) leftOut.push({ path: backup, make: () => null })
  }
  return leftOut
}
