// The recorder's status: which agents are recorded, when each last succeeded, and how much is stored.
import { dirname } from 'node:path'
import { messageOf } from '../../../shared/errors.ts'
import type { RecorderStatus, ToolStatus } from '../../../shared/recording.ts'
import type { Host } from '../../io/host.ts'
import { sourceName } from '../../library/sources.ts'
import { limitsOf, withSizes } from '../../recorder/expiry.ts'
import { launcherPath, whyLauncherFails } from '../../recorder/launcher.ts'
import { type RecordingEntry, readRecording } from '../../recorder/recordings.ts'
import { allRecordings } from '../../recorder/roots.ts'
import { Vault } from '../../vault/vault.ts'
import { holdsHooks, type Install, installsOf, settingsText } from './installs.ts'

const NEWER_HOOKS = 'This release has newer hooks. `backtrail record on` installs them.'

function hookStatus({ installation }: Install, home: string): Pick<ToolStatus, 'isOn' | 'notes'> {
  try {
    const text = settingsText(installation.path)
    if (text === null || !holdsHooks(text)) return { isOn: false, notes: [] }
    const fault = installation.runsLauncher(text)
      ? whyLauncherFails(launcherPath(home))
      : 'Its hooks are not those of this installation.'
    const notes = fault ? [`${fault} \`backtrail record on\` mends that.`] : []
    if (!fault && installation.add(text) !== text) notes.push(NEWER_HOOKS)
    return { isOn: true, notes: [...notes, ...(installation.notes?.(text) ?? [])] }
  } catch (error) {
    return { isOn: false, notes: [messageOf(error)] }
  }
}

function toolStatus(install: Install, home: string, entries: readonly RecordingEntry[]): ToolStatus {
  const { source } = install.tool
  const own = entries.filter((entry) => entry.source === source).sort((a, b) => a.time - b.time)
  const last = own.at(-1)
  return {
    source,
    name: sourceName(source),
    settings: install.installation.path,
    isPresent: install.isPresent,
    ...hookStatus(install, home),
    lastWorked: own.findLast(({ tree }) => tree)?.time ?? null,
    lastGap: last?.gap === undefined ? null : { time: last.time, project: last.root, reason: last.gap },
  }
}

export async function recorderStatus(host: Host, home: string): Promise<RecorderStatus> {
  const vault = new Vault(home)
  vault.requireKnownFormat()
  const logs = allRecordings(vault).map(readRecording)
  const entries = logs.flatMap((log) => log.entries)
  const recordings = logs.filter((log) => log.entries.some(({ tree }) => tree))
  return {
    tools: (await installsOf(host, home)).map((install) => toolStatus(install, home, entries)),
    projects: new Set(recordings.map(({ path }) => dirname(path))).size,
    recordings: recordings.length,
    snapshots: entries.filter(({ tree }) => tree).length,
    bytes: Math.round(withSizes(vault, logs).reduce((sum, [, bytes]) => sum + bytes, 0)),
    limits: limitsOf(vault),
  }
}
