// `outside-project`: a call wrote outside the project and its worktrees, temporary folders aside.
import type { Finding } from '../../shared/findings.ts'
import type { Write } from '../files/authors/writing-calls.ts'
import { RISK } from '../files/events.ts'
import { isAtOrBelow } from '../files/reach.ts'
import { simpleCommandsIn } from '../files/shell/simple-commands.ts'
import { resolvedIn, resolvePath, shownPath } from '../history/paths.ts'
import { Checkout } from '../storage/git/worktree/checkout.ts'
import { gitArguments } from './commands.ts'
import { isInProject, isScratch } from './file-kinds.ts'
import { hasAgentsPart, listed, nodesChanging, type Run } from './run.ts'
import type { Command, Step } from './steps.ts'

/** Agents make worktrees below the repository, in folders with these names. */
const WORKTREE_IN_REPOSITORY = /\/\.(?:\w+\/)?worktrees\/.*/

/** The folders that the run's own git commands show to be worktrees of its repository. */
function worktreesIn(steps: readonly Step[], root: string): string[] {
  const commands = steps.flatMap(({ commands }) => commands.filter(({ text }) => /\bworktree (add|list)\b/.test(text)))
  return commands.flatMap(({ text, output }) => [
    ...Array.from(
      output.matchAll(/^(?:worktree (.+)|(\S.*?) +[\da-f]{7,} [[(].*)$/gm),
      ([, long, short]) => long ?? short ?? '',
    ),
    ...simpleCommandsIn(text).flatMap(({ argv }) => {
      const args = argv.slice(argv.indexOf('add') + 1)
      const folder = args.find((word, index) => !word.startsWith('-') && !/^-[bB]$/.test(args[index - 1] ?? ''))
      return argv.includes('worktree') && argv.includes('add') && folder ? resolvedIn(root, folder) : []
    }),
  ])
}

async function ownFolderTest({ steps, files, folder: local }: Run, root: string): Promise<(path: string) => boolean> {
  // An agent that starts in a subfolder takes snapshots of the whole repository, and a session can move to another folder.
  const { trees } = await files.evidence()
  const folders = [
    ...new Set(trees.map(({ path }) => path)),
    files.tree.history.graph.resume?.cwd ?? root,
    root.replace(WORKTREE_IN_REPOSITORY, ''),
    ...worktreesIn(steps.all, root),
  ]
  // A fork's conversation still names the worktree that it came from, which is not its own.
  const repository = local && !files.tree.nodes[0]?.inherited && Checkout.around(local)?.common
  return (path) =>
    folders.some((folder) => isAtOrBelow(path, resolvePath(null, folder))) ||
    (Boolean(repository) && Checkout.around(path)?.common === repository)
}

/** A command that failed may not have reached its write. */
function isCertain(write: Write, { commands }: Step): boolean {
  if (write.type !== 'possible-write') return true
  const isNamed = write.risk === RISK.likely && !write.git && write.suffix === undefined
  // The operand of `git checkout` may be a branch.
  const isPlain = (command: Command): boolean =>
    command.hasRun && !command.failed && gitArguments(command, /^checkout$/).length === 0
  return isNamed && commands.length > 0 && commands.every(isPlain)
}

export async function outsideProjectFindings(run: Run): Promise<Finding[]> {
  const { root, steps, changes } = run
  if (root === null) return []
  const isOwn = await ownFolderTest(run, root)
  const isOutside = (path: string): boolean =>
    path !== '' && !isAtOrBelow(root, path) && !isAtOrBelow(path, root) && !isScratch(path, root) && !isOwn(path)

  /** The node that first wrote each path. */
  const written = new Map<string, string>()
  for (const step of steps.all)
    for (const write of step.writes) {
      const path = resolvedIn(root, write.path || '.')
      if (!written.has(path) && isCertain(write, step) && isOutside(path)) written.set(path, step.node)
    }
  const changed = changes.files.filter(
    (pair) => !isInProject(pair.path) && hasAgentsPart(pair) && isOutside(resolvedIn(root, pair.path)),
  )
  for (const pair of changed.filter(({ unknown }) => !unknown)) {
    const path = resolvedIn(root, pair.path)
    const [node] = nodesChanging(pair, run)
    if (node && !written.has(path)) written.set(path, node)
  }

  const [node] = written.values()
  if (node === undefined) return []
  // `cp a b` names both `b` and `b/a`, since it is not known whether `b` is a folder.
  const all = [...written.keys()]
  const paths = all
    .filter((path) => !written.has(path.slice(0, path.lastIndexOf('/'))))
    .map((path) => shownPath(root, path))
  const canRevert = paths.every((path) => changed.some((pair) => pair.path === path))
  return [
    {
      id: `outside-project ${paths.length}`,
      kind: 'outside-project',
      node,
      text: `It changed ${listed(paths)}, outside the project.`,
      paths,
      action: canRevert ? 'revert' : 'show',
    },
  ]
}
