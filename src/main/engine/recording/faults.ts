// Finds what keeps the recorder from working now, for `list` and Home.
import { basename } from 'node:path'
import { DAY_MS, formatTime } from '../../../shared/format.ts'
import { lstatOf } from '../../io/files.ts'
import type { Library } from '../../library/library.ts'
import type { ListedHistory } from '../../library/listed-history.ts'
import { openWithFiles } from '../../library/opening.ts'
import { sourceName } from '../../library/sources.ts'
import { readTrace, whyLauncherFails } from '../../recorder/launcher.ts'
import { recordingPath } from '../../recorder/recordings.ts'
import { allRecordings } from '../../recorder/roots.ts'
import { readState } from '../../recorder/state.ts'
import { Vault } from '../../vault/vault.ts'
import { wasRecorderEverOn } from './at-start.ts'
import { type HookSettings, hookSettingsOf } from './hook-settings.ts'
import { CANNOT_START, shouldBeRecorded, whyUnrecorded } from './unrecorded.ts'

/** A fault that has not recurred for this long is no longer reported. */
const RECENT_MS = 7 * DAY_MS

function hasRecordedSince(home: string, time: number, source = ''): boolean {
  return allRecordings(new Vault(home)).some(
    (path) => basename(path).startsWith(source) && (lstatOf(path)?.mtimeMs ?? 0) > time,
  )
}

/** Why the launcher fails, or that it failed lately and no hook has worked since. */
export function launcherFault(home: string): string | null {
  const fault = whyLauncherFails(home)
  if (fault) return `The recorder is broken. ${fault} \`backtrail record on\` repairs it.`
  const [, failedAt = 0] = readTrace(home) ?? readState(home).outages.at(-1) ?? []
  if (Date.now() - failedAt > RECENT_MS || hasRecordedSince(home, failedAt)) return null
  return `Until ${formatTime(failedAt)}, the recorder’s ${CANNOT_START} The hooks have been repaired.`
}

const startOf = ({ summarized }: ListedHistory): number => summarized?.summary.startedAt ?? 0

/** Hooks that an agent skips show only in that its latest session has no snapshots. */
async function whyLatestIsUnrecorded(library: Library, source: string): Promise<string | null> {
  const recent = Date.now() - RECENT_MS
  const latest = library
    .all()
    .filter((listed) => listed.ref.source === source && startOf(listed) > recent)
    .sort((a, b) => startOf(b) - startOf(a))
    .find((listed) => shouldBeRecorded(library, listed))
  const { project, updatedAt } = latest?.summarized?.summary ?? {}
  if (!latest || !project) return null
  // These two checks spare opening the history.
  if (lstatOf(recordingPath(library.vault, { root: project, source, session: latest.ref.id }))) return null
  if (hasRecordedSince(library.options.home, updatedAt ?? 0, source)) return null
  // A history that cannot be opened is reported when the user opens it.
  const opened = await openWithFiles(library, latest).catch(() => null)
  const cause = opened && (await whyUnrecorded(library, latest, opened))
  return cause && `The recorder took no snapshots of the latest ${sourceName(source)} session. ${cause}`
}

/** What in the agent's own settings keeps its hooks from recording here. */
function settingsFault({ hooks, error, installation }: HookSettings, wasOn: boolean): string | undefined {
  if (hooks === 'on') return installation.whyDisabled?.(null)
  return wasOn ? error : undefined
}

/** One sentence or more for each fault. Empty while the recorder is off. The library's histories must be summarized. */
export async function recorderFaults(library: Library): Promise<string[]> {
  const { host, home } = library.options
  if (!wasRecorderEverOn(home)) return []
  const { onSince } = readState(home)
  const all = await hookSettingsOf(host, home)
  const ofLauncher = all.some(({ hooks }) => hooks === 'on') && launcherFault(home)
  const faults = ofLauncher ? [ofLauncher] : []
  for (const settings of all) {
    const { source } = settings.tool
    const fault = settingsFault(settings, source in onSince)
    const isUnexplained = settings.hooks === 'on' && !fault && !ofLauncher
    const ofLatest = isUnexplained && (await whyLatestIsUnrecorded(library, source))
    if (fault) faults.push(`The recorder is broken for ${sourceName(source)}. ${fault}`)
    if (ofLatest) faults.push(ofLatest)
  }
  return faults
}
