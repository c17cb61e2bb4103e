import { Refusal } from '../../shared/errors.ts'
import { counted, formatBytes, formatTime } from '../../shared/format.ts'
import type { RecorderLimits, SettingsChange, ToolStatus } from '../../shared/recording.ts'
import type { Engine } from '../engine/engine.ts'
import type { ApplyOptions, CommonOptions } from './options.ts'
import { exitWith, passThrough } from './pass-through.ts'
import { diffLines } from './shared-output.ts'
import { print, printJson, requireConsent, warn } from './terminal.ts'

async function printChange({ name, path, lines, refusal, notes }: SettingsChange): Promise<void> {
  await print(['bold', name], `  ${path}`, ['dim', lines.length > 0 || refusal ? '' : '  unchanged'])
  if (refusal) await print(['red', `  ${refusal}`])
  for (const line of diffLines({ type: 'text', lines })) await print('  ', line)
  for (const note of notes) await print(['yellow', `  ${note}`])
}

export async function setHooks(engine: Engine, isOn: boolean, sources: string[], options: ApplyOptions): Promise<void> {
  const { changes, apply } = await (await engine.recording()).plan(isOn, sources)
  if (options.json) await printJson(changes)
  else for (const change of changes) await printChange(change)
  const refusal = changes.find((change) => change.refusal)?.refusal
  if (refusal) throw new Refusal(`Nothing was written. ${refusal}`)
  const due = changes.filter(({ lines }) => lines.length > 0).length
  const say = options.json ? warn : print
  if (options.dryRun) return say('This was a dry run. Nothing was written.')
  if (due > 0) await requireConsent(options, `Change ${counted(due, 'file')}?`)
  await apply()
  const names = changes.map(({ name }) => name).join(', ')
  await say(
    isOn
      ? `The recorder is on for ${names}. Recording starts with the next session.`
      : `The recorder is off${sources.length > 0 ? ` for ${names}` : ''}. Existing recordings are not deleted.`,
  )
}

async function printTool({ name, isOn, lastWorked, lastGap, notes }: ToolStatus): Promise<void> {
  const worked = lastWorked === null ? 'no snapshot yet' : `last snapshot ${formatTime(lastWorked)}`
  await print(name.padEnd(13), isOn ? ['green', 'on   '] : ['dim', 'off  '], ['dim', isOn || lastWorked ? worked : ''])
  if (lastGap)
    await print(['yellow', `  No snapshot of ${lastGap.project} at ${formatTime(lastGap.time)}. ${lastGap.reason}`])
  for (const note of notes) await print(['yellow', `  ${note}`])
}

export async function recordStatus(engine: Engine, options: CommonOptions): Promise<void> {
  const status = await (await engine.recording()).status()
  if (options.json) return printJson(status)
  const { tools, snapshots, recordings, projects, bytes, limits } = status
  for (const tool of tools) await printTool(tool)
  await print(
    `${counted(snapshots, 'snapshot')} of ${counted(projects, 'project')} in ${counted(recordings, 'recording')}: ${formatBytes(bytes)}.`,
  )
  await print([
    'dim',
    `Recordings are deleted after ${counted(limits.days, 'day')}, or when they exceed ${limits.gigabytes} GB.`,
  ])
}

export async function recordLimits(engine: Engine, options: CommonOptions & Partial<RecorderLimits>): Promise<void> {
  const { days, gigabytes } = options
  if (days !== undefined || gigabytes !== undefined) await (await engine.recording()).setLimits({ days, gigabytes })
  await recordStatus(engine, options)
}

export async function recordRun(engine: Engine, command: string[]): Promise<void> {
  exitWith(await (await engine.recording()).during(process.cwd(), warn, () => passThrough(command)))
}
