// Explains a history that has no snapshots although the recorder was on for it.
import { isFolder, isWithin, statOf } from '../../io/files.ts'
import type { HistoryWithFiles } from '../../library/file-history.ts'
import type { Library } from '../../library/library.ts'
import type { ListedHistory } from '../../library/listed-history.ts'
import { deletedUpTo } from '../../recorder/expiry.ts'
import { readTrace, whyLauncherFails } from '../../recorder/launcher.ts'
import { Recorder, realFolder } from '../../recorder/recorder.ts'
import { readState } from '../../recorder/state.ts'
import { TOOLS } from '../../recorder/tools/index.ts'
import { hookSettingsOf } from './hook-settings.ts'

/** A session's file is created, and its first hook runs, within this time of its records. */
const MARGIN_MS = 60_000

export const CANNOT_START =
  'hooks could not start Backtrail. Backtrail or Node.js had been moved or removed, or a sandbox blocked access to them or gave them no input.'

/**
 * Whether the hooks should have left a recording of this history, by its summary alone. They should not for a history
 * from another machine, from before the recorder was on, or whose recording may since have been deleted. A subagent is
 * part of its parent's recording.
 */
export function shouldBeRecorded({ options: { host, home }, vault }: Library, listed: ListedHistory): boolean {
  const { ref, copied, summarized } = listed
  const { project, parent, startedAt, updatedAt } = summarized?.summary ?? {}
  const since = readState(home).onSince[ref.source]
  if (since === undefined || copied || parent || !project || !startedAt || summarized?.isWarmUp) return false
  if (startedAt < since || startedAt <= deletedUpTo(vault)) return false
  const homes = TOOLS.find(({ source }) => source === ref.source)?.homes(host) ?? []
  const isInOwnStore = homes.some((folder) => isWithin(realFolder(folder), realFolder(ref.path)))
  const wasCopiedIn = (statOf(ref.path)?.birthtimeMs ?? 0) > (updatedAt ?? startedAt) + MARGIN_MS
  return isInOwnStore && !wasCopiedIn && isFolder(project) && new Recorder(host, home).whyDeclined(project) === null
}

/** A fork starts with copies of another history's calls, which are older than its file. */
function hasOwnCalls({ ref, summarized }: ListedHistory, { tree }: Pick<HistoryWithFiles, 'tree'>): boolean {
  const forkedAt = summarized?.isFork ? (statOf(ref.path)?.birthtimeMs ?? 0) + MARGIN_MS : 0
  return tree.nodes.some(({ tools, time }) => tools && tools.length > 0 && (time ?? 0) >= forkedAt)
}

/** The likely reason why a history that should have snapshots has none. Null if it has some, or should have none. */
export async function whyUnrecorded(
  library: Library,
  listed: ListedHistory,
  opened: Pick<HistoryWithFiles, 'tree' | 'files'>,
): Promise<string | null> {
  if (!shouldBeRecorded(library, listed) || !hasOwnCalls(listed, opened)) return null
  if ((await opened.files.coverage()) !== null) return null

  const { host, home } = library.options
  const { project = null, startedAt, updatedAt } = listed.summarized?.summary ?? {}
  const settings = (await hookSettingsOf(host, home)).find(({ tool }) => tool.source === listed.ref.source)
  if (!settings) return null
  const { tool, error, outdated, installation } = settings
  const wasOut = [...readState(home).outages, readTrace(home)].some(
    (outage) => outage && outage[0] <= (updatedAt ?? Infinity) + MARGIN_MS && outage[1] >= (startedAt ?? 0) - MARGIN_MS,
  )
  return (
    tool.whyNeverRecorded?.(host, listed.ref.path) ??
    error ??
    installation.whyDisabled?.(project) ??
    outdated ??
    whyLauncherFails(home) ??
    (wasOut ? `The ${CANNOT_START}` : installation.likelyCause)
  )
}
