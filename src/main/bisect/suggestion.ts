// The command and the range that the window offers for a step whose command failed.
import { homedir } from 'node:os'
import { type BisectRequest, type BisectSuggestion, isFailedCommand } from '../../shared/bisecting.ts'
import type { HistoryNode, ToolBlock } from '../../shared/model.ts'
import type { FileHistory } from '../files/file-history.ts'
import type { HistoryTree } from '../history/tree.ts'
import { quoted } from '../history/wording.ts'
import { pacer } from '../io/pacing.ts'

/** How many earlier steps are read in search of a run of the same command that passed. */
const MOST_READ = 2000

async function commandsIn(tree: HistoryTree, { id }: HistoryNode): Promise<ToolBlock[]> {
  const { blocks } = await tree.history.body(id)
  return blocks.flatMap((block) =>
    block.type === 'tool' && block.command && block.output !== null && !block.declined ? block : [],
  )
}

const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')

/**
 * A command that names the project by its path would run on the original instead of the scratch folder. A shell also
 * accepts `~` and `$HOME` for the start of that path.
 */
export function withRelativePaths(command: string, root: string | null, home = homedir()): string {
  if (!root) return command
  const folder = root.replace(/[\\/]$/, '')
  const path = folder.startsWith(`${home}/`)
    ? String.raw`(?:${literal(home)}|~|\$HOME|\$\{HOME\})${literal(folder.slice(home.length))}`
    : literal(folder)
  return command
    .replace(new RegExp(`^\\s*cd\\s+(["']?)${path}/?\\1\\s*(&&|;)\\s*`), '')
    .replace(new RegExp(`(?<![\\w./-])${path}(?![\\w.-])`, 'g'), '.')
}

export async function suggestionFor(
  { tree, root }: FileHistory,
  { bad, good, command }: BisectRequest,
): Promise<BisectSuggestion> {
  const node = tree.node(bad)
  const calls = await commandsIn(tree, node)
  const failed = command ?? (calls.findLast(isFailedCommand) ?? calls.at(-1))?.command ?? ''
  const branch = tree.branchTo(bad)
  const positions = new Map(branch.map(({ id }, index) => [id, index + 1]))
  const before = branch.slice(0, -1).filter(({ inherited }) => !inherited)
  const steps = before.filter(({ tools }) => tools?.length)
  const pace = pacer()
  let passed = good === undefined ? undefined : tree.node(good)
  for (const step of passed ? [] : steps.slice(-MOST_READ).reverse()) {
    if ((await commandsIn(tree, step)).some((call) => call.command === failed && !isFailedCommand(call))) passed = step
    if (passed) break
    await pace()
  }
  const earlier = before.filter((each, index) => index === 0 || each.kind === 'prompt' || each.edits || each === passed)
  return {
    command: withRelativePaths(failed, root),
    good: (passed ?? before[0] ?? node).id,
    bad: node.id,
    earlier: earlier.map(({ id, kind, label }) => ({
      node: id,
      label: `${positions.get(id)}. ${kind === 'prompt' ? 'Before' : 'After'} ${quoted(label)}`,
    })),
  }
}
