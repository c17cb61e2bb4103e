// Attaches what belongs to the agent rather than to one step: its marks, its children and its driver's log.
import { join } from 'node:path'
import type { Block, LogBlock, NodeBody, Problem } from '../../../shared/model.ts'
import type { MessageEntry } from './entries.ts'
import { Folder } from './folder.ts'
import { type AgentRef, agentIds, parentOf, startOf } from './layout.ts'
import { type AgentMark, badgeOf } from './marks.ts'

const ROUTINE_LINE = /^\w+: (?:notice: )?setpgid: .*\s*/gm

function extend(entry: MessageEntry, { blocks = [], fields = [] }: Partial<NodeBody>): void {
  const { body } = entry
  entry.body = async () => {
    const own = await body()
    return { blocks: [...own.blocks, ...blocks], fields: [...own.fields, ...fields] }
  }
}

/** Adds each mark to the entry that ends at the mark's commit, or else to `last`. */
export function addMarks(entries: readonly MessageEntry[], last: MessageEntry, marks: readonly AgentMark[]): void {
  for (const mark of marks) {
    const entry = entries.findLast(({ after }) => after === mark.oid) ?? last
    entry.node.marks = [...(entry.node.marks ?? []), badgeOf(mark)]
    extend(entry, { fields: [{ name: `Mark: ${mark.kind}`, value: mark.text ?? mark.oid }] })
  }
}

/**
 * A child that lernie started by itself, such as a compactor, is attached to the step that was the newest at the time.
 */
export function addChildren(entries: readonly MessageEntry[], { layout, id }: AgentRef): void {
  const unplaced = new Set(agentIds(layout, (other) => parentOf(other) === id))
  for (const { node } of entries) {
    if (node.children) node.children = node.children.filter((child) => unplaced.delete(child))
  }
  for (const child of unplaced) {
    const started = startOf(child) ?? Infinity
    const entry =
      entries.findLast(({ node }) => node.kind === 'step' && (node.time ?? Infinity) <= started) ?? entries[0]
    if (entry) entry.node.children = [...(entry.node.children ?? []), child]
  }
}

/** What the drivers that ran in the background wrote to stderr. */
export function readDriverLog({ layout, id }: AgentRef, problems: Problem[]): LogBlock | null {
  return new Folder(layout.root, join(layout.steps, id), problems).log('driver.log')
}

export function addDriverLog(entry: MessageEntry, log: LogBlock): void {
  const routine = log.text.match(ROUTINE_LINE)?.join('')
  const text = log.text.replace(ROUTINE_LINE, '')
  const blocks: Block[] = routine
    ? [{ type: 'plain', title: 'driver.log, routine lines', text: routine, folded: true }]
    : []
  if (text.trim() !== '') {
    blocks.unshift({ ...log, text })
    entry.node.hasDiagnostics = true
  }
  extend(entry, { blocks })
}
