// The commands and their arguments.

import { existsSync } from 'node:fs'
import { Command, InvalidArgumentError, Option } from 'commander'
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
import { exportHistory } from './export.ts'
import { cat, changes, diff } from './files.ts'
import { list } from './list.ts'
import { log } from './log.ts'
import { bookmark, note } from './notes.ts'
import { prune, restore, revert, undo } from './restoring.ts'
import { index, search } from './search.ts'
import { show } from './show.ts'
import { usage } from './usage.ts'

const ID = 'a history’s id as `list` gives it, a unique prefix of one, a link, or the history’s path'
const NODE = 'a node’s id as `show` gives it, an alias, or for zenith a revspec'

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
  if (text === '') throw new InvalidArgumentError('It is empty.')
  return text
}

function dimensions(text: string): Dimension[] {
  const named = text.split(',').map((name) => DIMENSIONS.find((known) => known === name.trim().toLowerCase()))
  if (!named.every((name) => name !== undefined))
    throw new InvalidArgumentError(`Give one or more of ${DIMENSIONS.join(', ')}, with commas between.`)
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
    .argument('[path...]', 'open the window on these files, folders or backtrail:// links')
    .action((paths: string[]) => {
      const missing = paths.find((path) => !isLink(path) && !existsSync(path))
      if (missing !== undefined) program.error(`error: ${missing} is neither a command nor a path that exists`)
      return openWindow(paths)
    })

  const command = (name: string, description: string, parent = program): Command =>
    parent
      .command(name)
      .description(description)
      .option(
        '--in <path>',
        'read this store, folder or file instead of every known store; repeatable',
        (path, paths: string[] = []) => [...paths, nonEmpty(path)],
      )
      .option('--json', 'print JSON')
  const commandWithPreview = (name: string, description: string, parent = program): Command =>
    command(name, description, parent)
      .option('--dry-run', 'print the plan and write nothing')
      .option('-y, --yes', 'do not ask')

  const withSideOptions = (base: Command): Command =>
    base
      .addOption(new Option('--before', 'as the files were before the node').conflicts('after'))
      .option('--after', 'as they were after it')

  command('list', 'list every history, children too')
    .argument('[path...]', 'the same as --in')
    .action((paths: string[], options) =>
      list(engine, paths.length > 0 ? { ...options, in: [...(options.in ?? []), ...paths] } : options),
    )
  command('show', 'show a history’s graph and content, and why it stopped')
    .argument('<id>', ID)
    .option('--brief', 'the graph without its content')
    .action((id, options) => show(engine, id, options))
  withSideOptions(command('cat', 'print a file’s exact bytes at a node'))
    .argument('<id>', ID)
    .argument('<node>', NODE)
    .argument('[file]', 'project-relative or absolute')
    .action((id, node, file, options) => cat(engine, id, node, file, options))
  command('diff', 'print a patch between the files at two nodes, for git apply')
    .argument('<id>', ID)
    .argument('<from>', NODE)
    .argument('<to>', NODE)
    .option('--harness', 'include the agent’s own bookkeeping files')
    .action((id, from, to, options) => diff(engine, id, from, to, options))
  command('changes', 'print the net change of a history and its children, of a prompt’s turn, or of a step')
    .argument('<id>', ID)
    .argument('[node]', NODE)
    .option('--harness', 'include the agent’s own bookkeeping files')
    .option('--stat', 'print each file’s counts of lines, not the patch')
    .action((id, node, options) => changes(engine, id, node, options))
  command('log', 'list each change to a file or folder, in every history, newest first')
    .argument('<file>', 'it need not exist any more', nonEmpty)
    .option('-p, --patch', 'show each change’s diff')
    .option('--limit <count>', 'only the newest changes', count(1))
    .action((file, options) => log(engine, file, options))
  command('blame', 'for each line of a file as it is now, show the step and prompt that wrote it')
    .argument('<file>', 'FILE, or FILE:LINE for one line', nonEmpty)
    .action((file, options) => blame(engine, file, options))
  command('usage', 'sum up tokens, and estimate their cost at list prices')
    .addOption(
      new Option('--by <list>', `a row for each ${DIMENSIONS.join(', ')}; or several, as day,model`)
        .argParser(dimensions)
        .default(['day'], 'day'),
    )
    .option('--since <date>', 'only from this date on', date('00:00:00'))
    .option('--until <date>', 'only up to this date', date('23:59:59.999'))
    .action((options, self: Command) => {
      if (options.since > options.until) self.error('error: --since is later than --until')
      return usage(engine, options)
    })
  command('verify', 'check every record and object')
    .argument('[id]', ID)
    .action((id, options) => verify(engine, id, options))
  command('replay', 'lernie: rebuild each request from its commit, and compare')
    .argument('<id>', ID)
    .action((id, options) => replay(engine, id, options))
  withSideOptions(commandWithPreview('restore', 'put files back as they were at a node'))
    .argument('<id>', ID)
    .argument('<node>', NODE)
    .argument('[file...]', 'only these files or folders')
    .option('--to <dir>', 'write into this folder, not the project', nonEmpty)
    .action((id, node, files, options) => restore(engine, id, node, files, options))
  commandWithPreview('revert', 'take only a prompt’s turn or a step out of the files as they are now')
    .argument('<id>', ID)
    .argument('<node>', NODE)
    .argument('[file...]', 'only these files or folders')
    .option('--hunk <number>', 'only this hunk of the one file, from 1, as `changes` prints them', count(1))
    .addOption(
      new Option(
        '--conflicts <choice>',
        'at each conflict, keep what is there, take the reverted side, or write markers',
      ).choices(RESOLUTIONS),
    )
    .option(
      '--resolve <file[:number]=choice>',
      'the same for one file, or one of its conflicts; repeatable',
      conflictChoices,
    )
    .option('--to <dir>', 'change the files in this folder, not the project', nonEmpty)
    .action((id, node, files, options) => revert(engine, id, node, files, options))
  commandWithPreview('undo', 'revert the last restore, finished or not')
    .argument('[restore]', 'another restore, by its id')
    .addOption(new Option('--list', 'list past restores').conflicts(['finish', 'dryRun', 'yes']))
    .option('--finish', 'finish an interrupted restore instead')
    .action((id, options) => undo(engine, id, options))
  command('prune', 'drop old restores from the journal; they can then no longer be undone')
    .requiredOption('--older-than <days>', 'their least age', count(0))
    .action((options) => prune(engine, options))
  command('search', 'find text, whatever its case, in every history')
    .argument('<query>', 'taken literally; put -- before one that starts with a dash', nonEmpty)
    .option('--words', 'match its words in any order; quotes make a phrase')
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
  command('export', 'write a history as one self-contained file')
    .argument('<id>', ID)
    .addOption(
      new Option('--format <format>', 'the kind of file (default: by --out, else md)').choices([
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
    .option('--with-unchanged', 'in a bundle, also the files that the history did not change; never ignored ones')
    .option('-y, --yes', 'do not ask before writing a bundle that holds secrets')
    .action((id, options) => exportHistory(engine, id, options))

  const keeping = (): Promise<typeof import('./keeping.ts')> => import('./keeping.ts')
  command('keep', 'copy histories into the vault, so that they outlast their tool’s clean-up')
    .argument('[id]', `${ID}; by default, all`)
    .addOption(new Option('--auto <state>', 'keep them from now on, as they change').choices(['on', 'off']))
    .action(async (id, options, self: Command) => {
      if (id !== undefined && options.auto) self.error('error: --auto is for all histories, and takes no id')
      return (await keeping()).keep(engine, id, options)
    })
  commandWithPreview('put-back', 'return a kept history to its tool, so that it can be resumed')
    .argument('<id>', ID)
    .action(async (id, options) => (await keeping()).putBack(engine, id, options))
  commandWithPreview('forget', 'remove Backtrail’s own copy, recordings and notes of a history, for good')
    .argument('<id>', ID)
    .action(async (id, options) => (await keeping()).forget(engine, id, options))
  command('storage', 'say what takes the space in Backtrail’s own folder').action(async (options) =>
    (await keeping()).storage(engine, options),
  )

  command('note', 'show or change a history’s note, name, star and review comments')
    .argument('<id>', ID)
    .argument('[text]', 'the new note; an empty one removes it')
    .option('--name <name>', 'its title in Backtrail; an empty one gives back the tool’s')
    .option('--star', 'star it, which also keeps it')
    .option('--no-star', 'take the star away; the kept copy stays')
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
    .argument('[text]', 'what to remember about it')
    .option('--remove', 'take the bookmark away')
    .action((id, node, text, options) => bookmark(engine, id, node, text, options))

  const record = program.command('record').description('take snapshots of a project while an agent works in it')
  const recording = (): Promise<typeof import('./record.ts')> => import('./record.ts')
  commandWithPreview('on', 'add the recorder’s hooks to the tools’ settings', record)
    .argument('[source...]', 'by default, every tool that has been used here')
    .action(async (sources, options) => (await recording()).setHooks(engine, true, sources, options))
  commandWithPreview('off', 'take the hooks out again', record)
    .argument('[source...]', 'by default, all')
    .action(async (sources, options) => (await recording()).setHooks(engine, false, sources, options))
  command('status', 'say what is on, when it last worked and how much it holds', record).action(async (options) =>
    (await recording()).recordStatus(engine, options),
  )
  command('limits', 'set when recordings go, oldest first', record)
    .option('--days <count>', 'their greatest age', count(1))
    .option('--gigabytes <size>', 'the most that they may take together', size)
    .action(async (options) => (await recording()).recordLimits(engine, options))
  record
    .command('run')
    .description('record the current folder while any agent runs: backtrail record run -- COMMAND')
    .argument('<command...>')
    .action(async (words) => (await recording()).recordRun(engine, words))
  return program
}
