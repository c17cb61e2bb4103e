// The commands and their arguments.

import { existsSync } from 'node:fs'
import { Command, type CommandOptions, InvalidArgumentError, Option } from 'commander'
import manifest from '../../../package.json' with { type: 'json' }
import { isLink } from '../../shared/links.ts'
import { NODE_KINDS, STATUSES } from '../../shared/model.ts'
import { EXPORT_FORMATS } from '../../shared/preferences.ts'
import { type ConflictChoice, RESOLUTIONS } from '../../shared/restore.ts'
import { DIMENSIONS, type Dimension } from '../../shared/usage.ts'
import type { Engine } from '../engine/engine.ts'
import { printable, SOURCES } from '../engine/text.ts'
import { blame } from './blame.ts'
import { replay, verify } from './checks.ts'
import { cost } from './cost.ts'
import { exportHistory } from './export.ts'
import { cat, changes, diff } from './files.ts'
import { list } from './list.ts'
import { log } from './log.ts'
import { bookmark, note } from './notes.ts'
import { prune, restore, revert, undo } from './restoring.ts'
import { index, search } from './search.ts'
import { show } from './show.ts'
import { writeBytes } from './terminal.ts'
import { usage } from './usage.ts'

const ID = 'a history: its id from `list` (a unique prefix is enough), a link to it, or its path'
const NODE = 'a prompt, step or version: its id from `show`, the id of one of its records, or a zenith revspec'

const EXAMPLES = `
Examples:
  backtrail list .                        the histories of this folder
  backtrail show 5e1f --brief             one history, with the id of each node
  backtrail restore 5e1f 9541 --dry-run   what a restore to that node would change`

function count(least: number): (text: string) => number {
  return (text) => {
    if (!/^\d+$/.test(text) || Number(text) < least)
      throw new InvalidArgumentError(`Give a whole number, ${least} or more.`)
    return Number(text)
  }
}

function size(text: string): number {
  if (!/^\d*\.?\d+$/.test(text) || Number(text) === 0) throw new InvalidArgumentError('Give a number above 0.')
  return Number(text)
}

function nonEmpty(text: string): string {
  if (text === '') throw new InvalidArgumentError('The value must not be empty.')
  return text
}

function dimensions(text: string): Dimension[] {
  const named = text.split(',').map((name) => DIMENSIONS.find((known) => known === name.trim().toLowerCase()))
  if (!named.every((name) => name !== undefined))
    throw new InvalidArgumentError(`Give one or more of ${DIMENSIONS.join(', ')}, separated by commas.`)
  return [...new Set(named)]
}

function conflictChoices(text: string, earlier: ConflictChoice[] = []): ConflictChoice[] {
  const [, path, number, word] = /^(.+?)(?::(\d+))?=(\w+)$/s.exec(text) ?? []
  const resolution = RESOLUTIONS.find((known) => known === word)
  if (!resolution)
    throw new InvalidArgumentError(`Give FILE=CHOICE or FILE:NUMBER=CHOICE. The choices are ${RESOLUTIONS.join(', ')}.`)
  return [...earlier, { path, number: number === undefined ? undefined : count(1)(number), resolution }]
}

/** Returns a parser for a date argument. A date without a time means `timeOfDay` on that day, in local time. */
function date(timeOfDay: string): (text: string) => number {
  return (text) => {
    const day = text.slice(0, 10)
    const time = Date.parse(text === day ? `${day}T${timeOfDay}` : text)
    // Date.parse accepts 31 February as a day in March, so the day is checked separately.
    if (Number.isNaN(time) || !new Date(day).toJSON()?.startsWith(`${day}T`))
      throw new InvalidArgumentError('Give a date as 2026-07-28 or 2026-07-28T09:14.')
    return time
  }
}

export function buildProgram(engine: Engine, openWindow: (paths: string[]) => Promise<void>): Command {
  const program = new Command('backtrail')
    .description(manifest.description)
    .version(manifest.version)
    .exitOverride()
    .configureOutput({ outputError: (message, write) => write(printable(message)) })
    .showHelpAfterError('(add --help for usage)')
    .helpCommand(true)
    .addHelpText('after', EXAMPLES)
    .argument('[path...]', 'open the window with these files, folders or backtrail:// links')
    .action((paths: string[]) => {
      const missing = paths.find((path) => !isLink(path) && !existsSync(path))
      if (missing !== undefined) program.error(`error: ${missing} is neither a command nor a path that exists`)
      return openWindow(paths)
    })

  const command = (name: string, description: string, parent = program, options?: CommandOptions): Command =>
    parent
      .command(name, options)
      .description(description)
      .option(
        '--in <path>',
        'read histories from this folder or file instead of the agents’ default folders; can be repeated',
        (path, paths: string[] = []) => [...paths, nonEmpty(path)],
      )
      .option('--json', 'print JSON')
  const commandWithPreview = (name: string, description: string, parent = program): Command =>
    command(name, description, parent)
      .option('--dry-run', 'print the plan and write nothing')
      .option('-y, --yes', 'do not ask for confirmation')

  const withSideOptions = (base: Command): Command =>
    base
      .addOption(new Option('--before', 'use the files as they were before the node').conflicts('after'))
      .option('--after', 'use the files as they were after the node')

  command('list', 'list all histories, including those of subagents')
    .argument('[path...]', 'the same as --in')
    .action((paths: string[], options) =>
      list(engine, paths.length > 0 ? { ...options, in: [...(options.in ?? []), ...paths] } : options),
    )
  command('show', 'show a history’s graph and content, and why it stopped')
    .argument('<id>', ID)
    .option('--brief', 'show only the graph')
    .action((id, options) => show(engine, id, options))
  withSideOptions(command('cat', 'print a file’s exact bytes at a node'))
    .argument('<id>', ID)
    .argument('<node>', NODE)
    .argument('[file]', 'the file’s path, absolute or relative to the project')
    .action((id, node, file, options) => cat(engine, id, node, file, options))
  command('diff', 'print a patch between the files at two nodes, for git apply')
    .argument('<id>', ID)
    .argument('<from>', NODE)
    .argument('<to>', NODE)
    .option('--harness', 'include the files that the agent keeps for its own use')
    .action((id, from, to, options) => diff(engine, id, from, to, options))
  command('changes', 'print the diff of a history with its subagents, of one turn, or of one step')
    .argument('<id>', ID)
    .argument('[node]', NODE)
    .option('--harness', 'include the files that the agent keeps for its own use')
    .option('--stat', 'print the number of changed lines in each file instead of the patch')
    .action((id, node, options) => changes(engine, id, node, options))
  command('log', 'list each change to a file or folder, in every history, newest first')
    .argument('<file>', 'the file or folder, which may have been deleted', nonEmpty)
    .option('-p, --patch', 'show each change’s diff')
    .option('--limit <count>', 'show at most this many changes', count(1))
    .action((file, options) => log(engine, file, options))
  command('blame', 'for each line of a file as it is now, show the step and prompt that wrote it')
    .argument('<file>', 'FILE, or FILE:LINE for one line', nonEmpty)
    .action((file, options) => blame(engine, file, options))
  command('usage', 'add up tokens, and estimate their cost at list prices')
    .addOption(
      new Option('--by <list>', `group by ${DIMENSIONS.join(', ')}, or by several, such as day,model`)
        .argParser(dimensions)
        .default(['day'], 'day'),
    )
    .option('--since <date>', 'only from this date on', date('00:00:00'))
    .option('--until <date>', 'only up to this date', date('23:59:59.999'))
    .action((options, self: Command) => {
      if (options.since > options.until) self.error('error: --since is later than --until')
      return usage(engine, options)
    })
  command('cost', 'say why a history cost so much: its largest results and its cache misses')
    .argument('<id>', ID)
    .action((id, options) => cost(engine, id, options))
  command('verify', 'check histories and Backtrail’s storage for damage')
    .argument('[id]', ID)
    .action((id, options) => verify(engine, id, options))
  command('replay', 'rebuild each request of a lernie agent from its commit, and compare it with the recorded one')
    .argument('<id>', ID)
    .action((id, options) => replay(engine, id, options))
  withSideOptions(commandWithPreview('restore', 'put files back as they were at a node'))
    .argument('<id>', ID)
    .argument('<node>', NODE)
    .argument('[file...]', 'only these files or folders')
    .option('--to <dir>', 'write into this folder instead of the project', nonEmpty)
    .action((id, node, files, options) => restore(engine, id, node, files, options))
  commandWithPreview('revert', 'remove the changes of one turn or step from the current files, and keep later work')
    .argument('<id>', ID)
    .argument('<node>', NODE)
    .argument('[file...]', 'only these files or folders')
    .option(
      '--hunk <number>',
      'revert only this hunk of one file; hunks are numbered from 1 in the order that `changes` prints',
      count(1),
    )
    .addOption(
      new Option(
        '--conflicts <choice>',
        'at each conflict, keep the current lines, use the reverted lines, or write conflict markers',
      ).choices(RESOLUTIONS),
    )
    .option(
      '--resolve <file[:number]=choice>',
      'like --conflicts, for one file or one of its conflicts; can be repeated',
      conflictChoices,
    )
    .option('--to <dir>', 'change the files in this folder instead of the project', nonEmpty)
    .action((id, node, files, options) => revert(engine, id, node, files, options))
  commandWithPreview('undo', 'undo the last restore or revert, even one that was interrupted')
    .argument('[restore]', 'the id of an earlier restore to undo instead')
    .addOption(new Option('--list', 'list past restores').conflicts(['finish', 'dryRun', 'yes']))
    .option('--finish', 'finish an interrupted restore instead')
    .action((id, options) => undo(engine, id, options))
  command('prune', 'delete the undo data of old restores; they can then no longer be undone')
    .requiredOption('--older-than <days>', 'only restores that are at least this many days old', count(0))
    .action((options) => prune(engine, options))
  command('search', 'search all histories for text, ignoring case')
    .argument('<query>', 'the exact text to find; if it starts with a dash, put -- before it', nonEmpty)
    .option('--words', 'match the words in any order; put a phrase in quotes')
    .option('--typed', 'only prompts and commands that you typed')
    .option('--project <path>', 'only this project', nonEmpty)
    .addOption(new Option('--source <source>', 'only this source').choices(SOURCES.map(({ source }) => source)))
    .addOption(new Option('--status <status>', 'only histories with this status').choices(STATUSES))
    .addOption(new Option('--kind <kind>', 'only nodes of this kind').choices(NODE_KINDS))
    .option('--since <date>', 'only from this date on', date('00:00:00'))
    .option('--until <date>', 'only up to this date', date('23:59:59.999'))
    .option('--limit <count>', 'stop after this many matches', count(1))
    .action((query, options) => search(engine, query, options))
  command('index', 'bring the search index up to date, as the window does in the background').action((options) =>
    index(engine, options),
  )
  program
    .command('skill')
    .description('print a SKILL.md that teaches an agent to use these commands')
    .action(async () => writeBytes((await import('../../../resources/skills/backtrail/SKILL.md?raw')).default))
  command('export', 'write a history as one self-contained file')
    .argument('<id>', ID)
    .addOption(
      new Option('--format <format>', 'the file format (default: from the extension of --out, otherwise md)').choices([
        ...EXPORT_FORMATS,
        'bundle',
      ]),
    )
    .addOption(new Option('--branch <node>', 'only the branch through this node'))
    .addOption(new Option('--from <node>', 'only from this node on, along its branch').conflicts('branch'))
    .addOption(new Option('--to <node>', 'only up to this node').conflicts('branch'))
    .option('--no-children', 'leave out the child histories')
    .option('-o, --out <file>', 'write to this file instead of standard output', nonEmpty)
    .option('--no-mask', 'leave API keys, tokens and passwords as they are')
    .option('--with-unchanged', 'also put unchanged files in a bundle; git-ignored files are never included')
    .option('-y, --yes', 'do not ask before writing a bundle that contains secrets')
    .action((id, options) => exportHistory(engine, id, options))

  const PROJECT = ['--project <dir>', 'where the project is now, if it has moved', nonEmpty] as const
  const forking = (): Promise<typeof import('./fork.ts')> => import('./fork.ts')
  commandWithPreview('fork', 'try again from a node, in a new working folder with the files of that moment')
    .argument('<id>', ID)
    .argument('<node>', 'a prompt means just before it, and a step just after it')
    .option('--to <dir>', 'the new folder (default: beside the project)', nonEmpty)
    .option('--branch <name>', 'the new branch', nonEmpty)
    .option(...PROJECT)
    .action(async (id, node, options) => (await forking()).fork(engine, id, node, options))
  const forks = program.command('forks').description('list, compare and remove the forks that `fork` made')
  command('list', 'list the forks, each with the command that continues it', forks, { isDefault: true }).action(
    async (options) => (await forking()).listForks(engine, options),
  )
  command('compare', 'list the files in which a new attempt differs from the first', forks)
    .argument('<id>', 'the new attempt’s id as `list` gives it')
    .option(...PROJECT)
    .action(async (id, options) => (await forking()).compareAttempt(engine, id, options))
  commandWithPreview('remove', 'delete a fork’s folder, and its branch unless that has new commits', forks)
    .argument('<fork>', 'its folder or its id')
    .option('--force', 'with --yes, also delete work that is not committed')
    .action(async (name, options) => (await forking()).removeFork(engine, name, options))
  command('bisect', 'find the step after which a command fails: backtrail bisect ID -- COMMAND')
    .argument('<id>', ID)
    .argument('<command...>', 'a program with its arguments, or one line for the shell')
    .option('--good <node>', 'where the command passes (default: the start)')
    .option('--bad <node>', 'where it fails (default: the end)')
    .option(...PROJECT)
    .option('-y, --yes', 'do not ask')
    .action(async (id, words, options) => (await import('./bisect.ts')).bisect(engine, id, words, options))

  const keeping = (): Promise<typeof import('./keeping.ts')> => import('./keeping.ts')
  command('keep', 'keep copies of histories, which remain when the agent deletes its own')
    .argument('[id]', `${ID} (default: all histories)`)
    .addOption(new Option('--auto <state>', 'keep histories automatically as they change').choices(['on', 'off']))
    .action(async (id, options, self: Command) => {
      if (id !== undefined && options.auto)
        self.error('error: --auto applies to all histories, so it cannot be used with an id')
      return (await keeping()).keep(engine, id, options)
    })
  commandWithPreview('put-back', 'copy a kept history back into the agent’s folder, so that it can be resumed')
    .argument('<id>', ID)
    .action(async (id, options) => (await keeping()).putBack(engine, id, options))
  commandWithPreview('forget', 'permanently delete Backtrail’s copy, recordings and notes of a history')
    .argument('<id>', ID)
    .action(async (id, options) => (await keeping()).forget(engine, id, options))
  command('storage', 'show how much disk space Backtrail uses, and for what').action(async (options) =>
    (await keeping()).storage(engine, options),
  )

  command('note', 'show or change a history’s note, name, star and review comments')
    .argument('<id>', ID)
    .argument('[text]', 'the new note; an empty one removes it')
    .option('--name <name>', 'rename the history in Backtrail; an empty name brings back the original title')
    .option('--star', 'star the history and keep a copy of it')
    .option('--no-star', 'remove the star; the kept copy is not deleted')
    .option('--on <file:line>', 'make the text a review comment on that line, or on FILE:FIRST-LAST')
    .option('--resolve <comment>', 'mark the comment with that id as resolved')
    .option('--remove <comment>', 'remove the comment with that id')
    .addOption(
      new Option('--prompt', 'print the open comments and what was reverted, as a prompt for the agent').conflicts([
        'on',
        'resolve',
        'remove',
        'name',
        'star',
      ]),
    )
    .action((id, text, options) => note(engine, id, text, options))
  command('bookmark', 'bookmark a step, and print the link to it')
    .argument('<id>', ID)
    .argument('<node>', NODE)
    .argument('[text]', 'a note for the bookmark')
    .option('--remove', 'remove the bookmark')
    .action((id, node, text, options) => bookmark(engine, id, node, text, options))

  const record = program.command('record').description('take snapshots of a project while an agent works in it')
  const recording = (): Promise<typeof import('./record.ts')> => import('./record.ts')
  commandWithPreview('on', 'add the recorder’s hooks to the agents’ settings', record)
    .argument('[source...]', 'the agents to record (default: all that have been used on this computer)')
    .action(async (sources, options) => (await recording()).setHooks(engine, true, sources, options))
  commandWithPreview('off', 'remove the recorder’s hooks from the agents’ settings', record)
    .argument('[source...]', 'the agents to stop recording (default: all)')
    .action(async (sources, options) => (await recording()).setHooks(engine, false, sources, options))
  command('status', 'show which agents are recorded, their last snapshots and the space used', record).action(
    async (options) => (await recording()).recordStatus(engine, options),
  )
  command('limits', 'set when old recordings are deleted', record)
    .option('--days <count>', 'delete recordings after this many days', count(1))
    .option('--gigabytes <size>', 'delete the oldest recordings when the total exceeds this size', size)
    .action(async (options) => (await recording()).recordLimits(engine, options))
  record
    .command('run')
    .description('record the current folder while any agent runs: backtrail record run -- COMMAND')
    .argument('<command...>')
    .action(async (words) => (await recording()).recordRun(engine, words))
  return program
}
