// The recorder's status: which agents are recorded, when each last succeeded, and how much is stored.
import { dirname } from 'node:path'
import type { RecorderStatus, ToolStatus } from '../../../shared/recording.ts'
import type { Host } from '../../io/host.ts'
import { sourceName } from '../../library/sources.ts'
import { limitsOf } from '../../recorder/expiry.ts'
import { type LatestEntry, recordingSummaries } from '../../recorder/summaries.ts'
import { Vault } from '../../vault/vault.ts'
import { launcherFault } from './faults.ts'
import { type HookSettings, hookSettingsOf } from './hook-settings.ts'

const NEWER_HOOKS = 'This release has newer hooks. `backtrail record on` installs them.'

/** A release can add hooks, and a user can remove some. Those that remain still work. */
function hasAllHooks({ installation, text }: HookSettings): boolean {
  try {
    return installation.add(text) === text
  } catch {
    return false
  }
}

function notesOf(settings: HookSettings, home: string): string[] {
  const { hooks, error, installation } = settings
  if (hooks === 'off' || hooks === 'unreadable') return error ? [error] : []
  const fault = error ?? settings.outdated ?? launcherFault(home)
  const note = fault ?? (hasAllHooks(settings) ? null : NEWER_HOOKS)
  return [note, installation.whyDisabled?.(null), ...(installation.notes ?? [])].filter((each) => each != null)
}

function toolStatus(install: HookSettings, home: string, entries: readonly LatestEntry[]): ToolStatus {
  const { source } = install.tool
  const own = entries.filter((entry) => entry.source === source).sort((a, b) => a.time - b.time)
  const last = own.at(-1)
  return {
    source,
    name: sourceName(source),
    settings: install.installation.path,
    isPresent: install.isPresent,
    isOn: install.hooks === 'on' || install.hooks === 'elsewhere',
    notes: notesOf(install, home),
    lastWorked: own.findLast(({ tree }) => tree)?.time ?? null,
    lastGap: last?.gap === undefined ? null : { time: last.time, project: last.root, reason: last.gap },
  }
}

export async function recorderStatus(host: Host, home: string): Promise<RecorderStatus> {
  const vault = new Vault(home)
  vault.requireKnownFormat()
  const logs = await recordingSummaries(vault)
  const entries = logs.flatMap(({ latest }) => latest)
  const recordings = logs.filter(({ snapshots }) => snapshots > 0)
  return {
    tools: (await hookSettingsOf(host, home)).map((install) => toolStatus(install, home, entries)),
    projects: new Set(recordings.map(({ path }) => dirname(path))).size,
    recordings: recordings.length,
    snapshots: logs.reduce((sum, { snapshots }) => sum + snapshots, 0),
    bytes: logs.reduce((sum, { bytes }) => sum + bytes, 0),
    limits: limitsOf(vault),
  }
}
