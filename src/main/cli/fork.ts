import { Refusal } from '../../shared/errors.ts'
import { type ForkPlan, losesWork, type RemovalPlan, type UnknownPath } from '../../shared/fork.ts'
import { counted, formatTime, shortHash } from '../../shared/format.ts'
import type { Engine } from '../engine/engine.ts'
import type { ApplyOptions, CommonOptions } from './options.ts'
import { withProgress } from './progress.ts'
import { print, printJson, printText, requireConsent, warn } from './terminal.ts'

const MOST_LISTED = 30

type Say = (line: string) => void | Promise<void>

async function sayList(say: Say, lines: readonly string[]): Promise<void> {
  for (const line of lines.slice(0, MOST_LISTED)) await say(`  ${line}`)
  if (lines.length > MOST_LISTED) await say(`  and ${lines.length - MOST_LISTED} more, which --json lists`)
}

async function sayUnknown(say: Say, heading: string, unknown: readonly UnknownPath[]): Promise<void> {
  if (unknown.length > 0) await say(heading)
  await sayList(
    say,
    unknown.map(({ path, reason }) => `${path}: ${reason}`),
  )
}

async function sayPlan(say: Say, plan: ForkPlan): Promise<void> {
  const { moment, folder, branch, commit, files, agent, whyNoConversation, runs } = plan
  await say(`Try again from ${moment}`)
  await say(`  folder        ${folder}, with ${counted(files, 'file')}`)
  if (commit !== null) await say(`  worktree      on the new branch ${branch}, at ${shortHash(commit)}`)
  const route = `continues in ${agent}${runs ? `, for which \`${runs}\` is run now` : ''}`
  await say(`  conversation  ${whyNoConversation === null ? route : `as a summary only. ${whyNoConversation}`}`)
  await sayUnknown(say, 'Not known exactly:', plan.unknown)
  for (const warning of plan.warnings) await say(warning)
}

export async function fork(
  engine: Engine,
  id: string,
  moment: string,
  options: ApplyOptions & { to?: string; branch?: string; project?: string },
): Promise<void> {
  const opened = await engine.open(id, options.in)
  const choice = { moment, folder: options.to, branch: options.branch }
  const { plan, apply } = await (await engine.retrying()).planFork(opened, choice, options.project)
  const say: Say = options.json ? warn : print
  if (!options.json || !(options.yes || options.dryRun)) await sayPlan(say, plan)
  if (options.dryRun) {
    if (options.json) await printJson({ ...plan, command: null })
    return say('A dry run: nothing was written.')
  }
  await requireConsent(options, `Make ${plan.folder}?`)
  const made = await withProgress('Writing', apply)
  if (options.json) return printJson({ ...plan, ...made })

  const failures = made.unknown.filter((each) => !plan.unknown.includes(each))
  await sayUnknown(print, 'Left out:', failures)
  await print(`Made ${made.folder}. \`backtrail forks remove ${made.id}\` removes it again.`)
  if (made.whyNoConversation !== plan.whyNoConversation)
    await print(['yellow', `The conversation could not be forked. ${made.whyNoConversation}`])
  if (made.command !== null) await print('Continue with: ', ['bold', made.command])
  await print(`For ${made.command === null ? 'a new session' : 'another agent'}, a summary is in ${made.summary}`)
  const prompt = [made.folderNote, plan.prompt].filter((text) => text !== null).join('\n\n')
  if (prompt) await print('A first prompt:')
  if (prompt) await printText(prompt, '  ', 'cyan')
}

export async function listForks(engine: Engine, options: CommonOptions): Promise<void> {
  const forks = (await engine.retrying()).forks()
  if (options.json) return printJson(forks)
  if (forks.length === 0) await print('There are no forks.')
  for (const { id, createdAt, folder, branch, origin, command } of forks) {
    await print(`${id}  `, ['dim', `${formatTime(createdAt)}  `], folder, ['cyan', branch ? `  ${branch}` : ''])
    await print(['dim', `  from ${origin.id} at ${origin.node}`])
    if (command !== null) await print(`  ${command}`)
  }
}

async function sayRemoval(say: Say, { folder, branch, unsaved, detachedAt }: RemovalPlan): Promise<void> {
  await say(`Delete ${folder}`)
  if (branch) await say(`${branch.isKept ? 'Keep' : 'Delete'} the branch ${branch.name}`)
  if (detachedAt) await say(`The fork is on a detached HEAD at ${shortHash(detachedAt)}, which may be on no branch.`)
  if (unsaved.length > 0) await say('Made or changed there, and not committed:')
  await sayList(say, unsaved)
}

export async function removeFork(
  engine: Engine,
  name: string,
  options: ApplyOptions & { force?: boolean },
): Promise<void> {
  const { plan, apply } = await (await engine.retrying()).planRemoval(name)
  const say: Say = options.json ? warn : print
  await (options.json ? printJson(plan) : sayRemoval(say, plan))
  if (options.dryRun) return say('A dry run: nothing was removed.')
  if (losesWork(plan) && options.yes && !options.force)
    throw new Refusal('Nothing was removed, since work was done in the fork. Commit it, or add --force to delete it.')
  await requireConsent(options, losesWork(plan) ? 'Delete that work permanently?' : 'Remove the fork?')
  await apply()
  await say(`Removed ${plan.folder}.`)
}

export async function compareAttempt(
  engine: Engine,
  id: string,
  options: CommonOptions & { project?: string },
): Promise<void> {
  const comparison = await (await engine.retrying()).compare(await engine.open(id, options.in), options.project)
  if (options.json) return printJson(comparison)
  if (comparison.files.length === 0) await print('No file is known to differ from the first attempt.')
  for (const { path, change, added, removed } of comparison.files)
    await print(change.padEnd(10), path, ['dim', added === null ? '' : `  +${added} −${removed}`])
  await sayUnknown(print, 'Not compared:', comparison.unknown)
}
