import { describeBlindSpots } from '../../shared/blind-spots.ts'
import { messageOf, Refusal } from '../../shared/errors.ts'
import { counted, formatBytes, formatTime } from '../../shared/format.ts'
import type { Conflict, ConflictChoice, PlannedFile, Resolution } from '../../shared/restore.ts'
import { describeLeftAlone } from '../../shared/restore.ts'
import type { Engine } from '../engine/engine.ts'
import type { Restoring } from '../engine/reading.ts'
import { diffBytes } from '../engine/reading.ts'
import { type ApplyOptions, type CommonOptions, type SideOptions, sideIn } from './options.ts'
import { withProgress } from './progress.ts'
import { diffLines } from './shared-output.ts'
import { print, printJson, requireConsent, warn } from './terminal.ts'

const ACTION_STYLES = { create: 'green', replace: 'yellow', delete: 'red', unchanged: 'dim' } as const
const MOST_UNCHANGED = 10
const MOST_LEFT_ALONE = 20

const HOW_TO_RESOLVE = 'Choose with --conflicts keep|revert|markers, or with --resolve FILE[:NUMBER]=CHOICE.'

async function printConflict({
  number,
  kind,
  line,
  now,
  left,
  reverted,
  choices,
  resolution,
}: Conflict): Promise<void> {
  const subject = `    Conflict ${number}${kind === 'lines' ? '' : ', the whole file'}: `
  await print([resolution ? 'dim' : 'yellow', subject + (resolution ?? `choose ${choices.join(' | ')}`)])
  if (resolution || kind === 'binary') return
  const sides = [
    [`<<<<<<< now${line === null ? ', not found' : `, at line ${line}`}`, now],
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
  const { action, target, origin, selected, refusal, blocked, warnings, path } = file
  const word = blocked ? 'blocked' : selected ? action : 'skipped'
  await print('  ', [blocked ? 'red' : selected ? ACTION_STYLES[action] : 'dim', word.padEnd(10)], target, [
    'dim',
    `  ${origin === 'committed' ? 'as committed' : origin}`,
  ])
  if (refusal || blocked) await print(['red', `    ${refusal ?? blocked}`])
  for (const conflict of file.conflicts ?? []) await printConflict(conflict)
  for (const warning of warnings) await print(['yellow', `    ${warning}`])
  if (!selected && !refusal && !blocked && action !== 'unchanged')
    await print(['dim', '    To include this file, add its path to the command.'])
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
    ({ selected, action, refusal, conflicts, warnings }) =>
      selected && action === 'unchanged' && !refusal && !conflicts && warnings.length === 0,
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
    await print([
      'dim',
      `  skipped   ${counted(harness.size, 'file')} that the agent keeps for its own use; to restore one, add its path to the command`,
    ])
}

/** A job that is only partly done must not exit with 0. */
function failIfBlocked(files: readonly PlannedFile[], outcome: string): void {
  const lines = files.flatMap(({ path, blocked }) => (blocked ? `  ${path}: ${blocked}` : []))
  if (lines.length > 0) throw new Refusal([`${counted(lines.length, 'file')} ${outcome}:`, ...lines].join('\n'))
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
  if (plan.files.length > 0 && plan.files.every(({ origin, selected }) => origin === 'committed' && !selected))
    throw new Refusal('Nothing was written. The history does not hold these files. Name one to write it as committed.')
  const selected = plan.files.filter((file) => file.selected)
  const refused = selected.find(({ refusal }) => refusal !== null)
  if (refused) {
    const advice = refused.conflicts?.some(({ resolution }) => !resolution) ? `\n${HOW_TO_RESOLVE}` : ''
    throw new Refusal(`Nothing was written. ${refused.path}: ${refused.refusal}${advice}`)
  }
  const changes = selected.filter(({ action }) => action !== 'unchanged').length
  const say = options.json ? warn : print
  if (options.dryRun) {
    await say('This was a dry run. Nothing was written.')
    return failIfBlocked(plan.files, 'would not be written')
  }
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
      ? `Changed ${counted(changed.length, 'file')}. \`backtrail undo\` undoes this.`
      : plan.files.some(({ blocked }) => blocked)
        ? 'Nothing was changed.'
        : 'Nothing needed to change.',
  )
  const leftAlone = describeLeftAlone(plan, new Set(selected.map(({ path }) => path)))
  if (leftAlone.length > 0) await say('Not put back:')
  for (const line of leftAlone.slice(0, MOST_LEFT_ALONE)) await say(`  ${line}`)
  if (leftAlone.length > MOST_LEFT_ALONE) await say(`  and ${leftAlone.length - MOST_LEFT_ALONE} more`)
  for (const { path, conflicts } of selected)
    if (conflicts?.some(({ resolution }) => resolution === 'markers')) await say(`${path} now has conflict markers.`)
  for (const command of restoring.followUp?.(changed) ?? []) await say(`Next, run: ${command}`)
  failIfBlocked(plan.files, 'not written')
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
  options: ApplyOptions & { to?: string; hunk?: number; conflicts?: Resolution; resolve?: ConflictChoice[] },
): Promise<void> {
  const opened = await engine.open(id, options.in)
  const choice = {
    scope: await engine.scopeNamed(opened, node),
    files,
    part: options.hunk && options.hunk - 1,
    choices: [...(options.conflicts ? [{ resolution: options.conflicts }] : []), ...(options.resolve ?? [])],
    folder: options.to ?? null,
  }
  await previewAndApply(await engine.planRevert(opened, choice), options)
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
