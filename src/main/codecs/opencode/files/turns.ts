// Takes file content from a turn's own diffs, where its trees have been pruned.
import type { FileEvent, TreeSnapshot } from '../../../files/events.ts'
import { hasStateOf } from '../../../files/trees/store.ts'
import type { Records } from '../records.ts'
import type { MessageEvents } from './messages.ts'
import { turnContents } from './turn-diffs.ts'

/** Events to add at the start and at the end of a step. */
export interface Supplement {
  before: FileEvent[]
  after: FileEvent[]
}

const hasState = ({ store, hash, path: root }: TreeSnapshot, path: string): boolean =>
  hasStateOf(store, hash, path.slice(root.length).replace(/^\//, ''))

/** The files that a step changed, and that its two trees do not show. */
export function changesMissingFromTrees({ changed, starts, finishes }: MessageEvents): string[] {
  const trees = [starts[0]?.tree, finishes.at(-1)?.tree]
  return changed.filter((path) => !trees.every((tree) => tree && hasState(tree, path)))
}

/** Whether the step may have renamed a file. Its list of changes would then have only the new name. */
function mayRename({ changed, children, calls }: MessageEvents): boolean {
  const moves = calls.some(({ isCommand, batch }) => isCommand || batch.events?.some(({ type }) => type === 'removal'))
  return changed.length > 0 && (moves || children.length > 0)
}

/** `steps` are those that answer `prompt`. The diffs run from the first one's start to the last one's finish. */
function supplement(
  prompt: MessageEvents,
  steps: readonly MessageEvents[],
  records: Records,
  into: Map<MessageEvents, Supplement>,
): void {
  const paths = new Set(steps.flatMap(changesMissingFromTrees))
  const first = steps.find(({ starts }) => starts.length > 0)
  const last = steps.findLast(({ finishes }) => finishes.length > 0)
  const root = first?.starts[0]?.tree.path
  if (paths.size === 0 || !root || !last || steps.some(({ isDamaged }) => isDamaged)) return
  const contentEventsOf = turnContents(records.turnDiffs.bind(records, prompt.head), root)
  const add = (messages: readonly (MessageEvents | undefined)[], side: keyof Supplement, path: string): void => {
    for (const message of new Set(messages.filter((each) => each !== undefined))) {
      const found = into.get(message) ?? { before: [], after: [] }
      found[side].push(...contentEventsOf(path, side))
      into.set(message, found)
    }
  }
  const mover = steps.findIndex(mayRename)
  const changes = steps.flatMap((step) => step.changed.map((path) => ({ path, step })))
  for (const [path, own] of Map.groupBy(changes, (change) => change.path)) {
    const earliest = own[0]?.step
    const latest = own.at(-1)?.step
    if (!paths.has(path)) continue
    add(
      [first, mover >= 0 && mover < steps.indexOf(earliest as MessageEvents) ? steps[mover] : earliest],
      'before',
      path,
    )
    // The diffs are worked out in the background after each step, so those of the last may never have been written.
    const isWritten =
      own.length === 1 || (latest !== last && Number(prompt.head.stamp) >= (latest?.endedAt ?? Infinity))
    const isCovered = own.every(({ step }) => step.finishes.length > 0)
    if (isWritten && isCovered) add([latest, last], 'after', path)
  }
}

export function supplementsOf(messages: readonly MessageEvents[], records: Records): Map<MessageEvents, Supplement> {
  const supplements = new Map<MessageEvents, Supplement>()
  const prompts = messages.flatMap(({ role }, index) => (role === 'prompt' ? index : []))
  for (const [turn, index] of prompts.entries()) {
    const steps = messages.slice(index + 1, prompts[turn + 1]).filter(({ role }) => role === 'step')
    supplement(messages[index] as MessageEvents, steps, records, supplements)
  }
  return supplements
}
