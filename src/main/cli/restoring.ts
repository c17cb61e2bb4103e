import { describeBlindSpots } from '../../shared/changes.ts'
import { messageOf, Refusal } from '../../shared/errors.ts'
import { counted, formatBytes, formatTime } from '../../shared/format.ts'
import type { Conflict, PlannedFile } from '../../shared/restore.ts'
import { describeLeftAlone } from '../../shared/restore.ts'
import type { Engine } from '../engine/engine.ts'
import type { Restoring } from '../engine/reading.ts'
import { diffBytes } from '../engine/reading.ts'
import { someOf } from '../history/labels.ts'
import { type ApplyOptions, type CommonOptions, type SideOptions, sideIn } from './options.ts'
import { withProgress } from './progress.ts'
import { diffLines } from './shared-output.ts'
import { print, printJson, requireConsent, warn } from './terminal.ts'

const ACTION_STYLES = { create: 'green', replace: 'yellow', delete: 'red', unchanged: 'dim' } as const
const MOST_UNCHANGED = 10
const MOST_LEFT_ALONE = 20

async function printConflict({ line, now, left, reverted }: Conflict): Promise<void> {
  const sides = [
    [`<<<<<<< now${line === null ? '' : `, at line ${line}`}`, now],
    ['||||||| as the change left it', left],
    ['=======', reverted],
    ['>>>>>>> reverted', ''],
  ] as const
  for (const [marker, text] of sides) {
    await print(['dim', `    ${marker}`])
    for (const each of text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/)) await print(`    ${each}`)
  }
}

async function printFile(restoring: Restoring, file: PlannedFile): Promise<void> {
  const { action, target, origin, selected, refusal, warnings, path } = file
  await print('  ', [selected ? ACTION_STYLES[action] : 'dim', (selected ? action : 'skipped').padEnd(10)], target, [
    'dim',
    `  ${origin}`,
  ])
  if (refusal) await print(['red', `    ${refusal}`])
  for (const conflict of file.conflicts ?? []) await printConflict(conflict)
  for (const warning of warnings) await print(['yellow', `    ${warning}`])
  if (!selected && !refusal && action !== 'unchanged') await print(['dim', '    Name it to include it.'])
  if (!selected || refusal || action === 'unchanged' || action === 'create') return
  const diff = await restoring.contents(path).then(
    ({ disk, wanted }) => diffBytes(disk, wanted, false),
    (error: unknown) => ({ type: 'unavailable', reason: messageOf(error) }) as const,
  )
  for (const line of diffLines(diff)) await print('    ', line)
}

/** A whole snapshot can hold thousands of files that need no attention; those are only counted. */
async function printFiles(restoring: Restoring): Promise<void> {
  const { files } = restoring.plan
  const harness = new Set(files.filter(({ path, selected }) => !selected && restoring.harness?.has(path)))
  const unchanged = files.filter(
    ({ selected, action, refusal, warnings }) =>
      selected && action === 'unchanged' && !refusal && warnings.length === 0,
  )
  const folded = new Set(unchanged.length > MOST_UNCHANGED ? unchanged : [])
  const shown = files.filter((file) => !harness.has(file) && !folded.has(file))
  for (const file of shown.filter(({ selected }) => selected)) await printFile(restoring, file)
  if (folded.size > 0) await print(['dim', `  unchanged ${counted(folded.size, 'file')}`])
  for (const file of shown.filter(({ selected }) => !selected)) await printFile(restoring, file)
  for (const { path, reason } of restoring.plan.unknown) {
    await print('  ', ['yellow', 'unknown'.padEnd(10)], path, ['dim', '  left alone'])
    await print(['yellow', `    ${reason}`])
  }
  if (harness.size > 0)
    await print(['dim', `  skipped   ${counted(harness.size, 'file')} of the agent’s own; name one to restore it`])
}

export async function previewAndApply(restoring: Restoring, options: ApplyOptions): Promise<void> {
  const { plan } = restoring
  if (options.json) {
    await printJson(plan)
  } else {
    await print(['bold', plan.title])
    await printFiles(restoring)
    for (const line of [...describeBlindSpots(plan.blindSpots), ...plan.warnings]) await print(['yellow', line])
  }
  if (plan.files.length === 0 && plan.blindSpots.length > 0)
    throw new Refusal('Nothing was written. What those calls changed is not recorded.')
  const selected = plan.files.filter((file) => file.selected)
  const refused = selected.find(({ refusal }) => refusal !== null)
  if (refused) throw new Refusal(`Nothing was written. ${refused.path}: ${refused.refusal}`)
  const changes = selected.filter(({ action }) => action !== 'unchanged').length
  const say = options.json ? warn : print
  if (options.dryRun) return say('A dry run: nothing was written.')
  await requireConsent(options, changes > 0 ? `Change ${counted(changes, 'file')}?` : null)
  const { changed } = await withProgress('Writing', ({ onProgress, signal }) =>
    restoring.apply(
      selected.map(({ path }) => path),
      (done, total) => onProgress?.(done / total),
      signal,
    ),
  )
  await say(
    changed.length > 0
      ? `Changed ${counted(changed.length, 'file')}. \`backtrail undo\` reverts this.`
      : 'Nothing needed to change.',
  )
  const leftAlone = describeLeftAlone(plan, new Set(selected.map(({ path }) => path)))
  if (leftAlone.length > 0) await say('Not put back:')
  for (const line of someOf(leftAlone, MOST_LEFT_ALONE)) await say(`  ${line}`)
  for (const command of restoring.followUp?.(changed) ?? []) await say(`Next, run: ${command}`)
}

export async function restore(
  engine: Engine,
  id: string,
  moment: string,
  files: string[],
  options: ApplyOptions & SideOptions & { to?: string },
): Promise<void> {
  const opened = await engine.open(id, options.in)
  await previewAndApply(
    await engine.planRestore(opened, { moment, side: sideIn(options), files, folder: options.to ?? null }),
    options,
  )
}

export async function revert(
  engine: Engine,
  id: string,
  node: string,
  files: string[],
  options: ApplyOptions & { to?: string; hunk?: number },
): Promise<void> {
  const choice = {
    scope: { of: 'node', node } as const,
    files,
    part: options.hunk && options.hunk - 1,
    folder: options.to ?? null,
  }
  await previewAndApply(await engine.planRevert(await engine.open(id, options.in), choice), options)
}

export async function undo(
  engine: Engine,
  id: string | undefined,
  options: ApplyOptions & { list?: boolean; finish?: boolean },
): Promise<void> {
  if (options.list) {
    const past = await engine.pastRestores()
    if (options.json) return printJson(past)
    if (past.length === 0) await print('Nothing has been restored.')
    for (const { id, time, state, files, title } of past)
      await print(`${id}  `, ['dim', `${formatTime(time)}  `], `${state.padEnd(11)}${counted(files, 'file')}  ${title}`)
    return
  }
  return previewAndApply(await (options.finish ? engine.planFinish(id) : engine.planUndo(id)), options)
}

export async function prune(engine: Engine, options: CommonOptions & { olderThan: number }): Promise<void> {
  const pruned = await engine.prune(options.olderThan)
  return options.json
    ? printJson(pruned)
    : print(`Removed ${counted(pruned.restores, 'restore')} and freed ${formatBytes(pruned.bytes)}.`)
}
