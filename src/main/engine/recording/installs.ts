// Plans and applies changes to the recorder's hooks in the agents' settings files.
import fs from 'node:fs'
import { dirname } from 'node:path'
import { diffTexts } from '../../../shared/diff.ts'
import { messageOf, Refusal } from '../../../shared/errors.ts'
import type { SettingsChange } from '../../../shared/recording.ts'
import type { Host } from '../../io/host.ts'
import { sourceName } from '../../library/sources.ts'
import { saveFile } from '../../restore/index.ts'
import { type HookSettings, hookSettingsOf, settingsText } from './hook-settings.ts'
import { updateLauncher, updateOnSince } from './repair.ts'

const DIFF_MS = 1000

export interface PlannedSettings {
  changes: SettingsChange[]
  /** Writes nothing if any file was refused, or has changed since the plan was made. */
  apply(): Promise<void>
}

interface Edit {
  change: SettingsChange
  before: string | null
  after: string | null
}

function editOf({ tool: { source }, installation }: HookSettings, isOn: boolean): Edit {
  const { path } = installation
  const change: SettingsChange = { source, name: sourceName(source), path, lines: [], refusal: null, notes: [] }
  try {
    const before = settingsText(path)
    const after = isOn ? installation.add(before) : before && installation.remove(before)
    const diff = diffTexts(before ?? '', after ?? '', DIFF_MS)
    const lines = diff.type === 'text' ? diff.lines.filter(({ type }) => type === 'added' || type === 'removed') : []
    const notes = isOn ? [installation.whyDisabled?.(null) ?? [], installation.notes ?? []].flat() : []
    return { before, after, change: { ...change, lines, notes } }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    return { before: null, after: null, change: { ...change, refusal: messageOf(error) } }
  }
}

async function write({ change: { path }, after }: Edit): Promise<void> {
  if (after === null) return fs.rmSync(path, { force: true })
  fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  await saveFile(path, [], (put) => put(after))
}

function chosen(all: readonly HookSettings[], isOn: boolean, sources: readonly string[]): HookSettings[] {
  const names = all.map(({ tool }) => tool.source).join(', ')
  const other = sources.find((source) => !all.some(({ tool }) => tool.source === source))
  if (other !== undefined)
    throw new Refusal(`Hooks can be set for ${names}, but not ${other}. \`backtrail record run\` records any agent.`)
  const some = all.filter(({ tool, isPresent }) => (sources.length > 0 ? sources.includes(tool.source) : isPresent))
  if (isOn && some.length === 0)
    throw new Refusal(`No agent that supports hooks has been used on this computer yet. Name one of these: ${names}.`)
  return some
}

/** If `sources` is empty, plans for every agent that is in use. */
export async function planSettings(
  host: Host,
  home: string,
  isOn: boolean,
  sources: readonly string[],
): Promise<PlannedSettings> {
  const edits = chosen(await hookSettingsOf(host, home), isOn, sources).map((install) => editOf(install, isOn))
  async function apply(): Promise<void> {
    const due = edits.filter(({ before, after }) => before !== after)
    const refusal = edits.find(({ change }) => change.refusal)?.change.refusal
    if (refusal) throw new Refusal(`Nothing was written. ${refusal}`)
    const changed = due.find(({ change, before }) => settingsText(change.path) !== before)
    if (changed) throw new Refusal(`Nothing was written. ${changed.change.path} has changed since the preview.`)
    if (isOn) updateLauncher(host, home)
    for (const edit of due) await write(edit)
    updateOnSince(home, await hookSettingsOf(host, home))
  }
  return { changes: edits.map(({ change }) => change), apply }
}
