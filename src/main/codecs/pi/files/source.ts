// A session's file events. The disk never goes back, so they are in file order, across all branches.

import type { HistoryNode } from '../../../../shared/model.ts'
import { Assembler, type FileEventSource } from '../../../files/assembly/assembler.ts'
import type { Spawn, TranscriptEvents } from '../../../files/assembly/order.ts'
import type { EventBatch } from '../../../files/event-log.ts'
import type { FileEvent } from '../../../files/events.ts'
import { RISK, USERS_TURN } from '../../../files/events.ts'
import type { HistoryEvents } from '../../../files/source.ts'
import { batchesOfStep, DAMAGED_RECORD, FORKED, type StepBatches, type StepEvents } from '../../../files/step-events.ts'
import type { ReadState } from '../../../history/line-history.ts'
import { pathKey, resolvePath } from '../../../history/paths.ts'
import { pacer } from '../../../io/pacing.ts'
import { type LineSpan, recordsAt } from '../../../storage/json-lines.ts'
import { type Json, obj, str } from '../../../storage/shape.ts'
import { childrenIn } from '../children.ts'
import { idOf, sourceOfFork } from '../entries.ts'
import { folderNameOf, projectFolderIn } from '../stores.ts'
import { callEventsOf, userCommandEvents } from './calls.ts'

const isSameFolder = (a: string, b: string): boolean => pathKey(resolvePath(null, a)) === pathKey(resolvePath(null, b))

function stepEventsOf(path: string, spans: readonly LineSpan[], cwd: string | null): StepEvents {
  const entries = recordsAt(path, spans)
    .map(obj)
    .map((entry) => ({ id: idOf(entry), message: obj(entry.message) }))
  const command = entries.find(({ message }) => message.role === 'bashExecution')?.message
  function isDelegated(result: Json): boolean {
    const children = childrenIn(result, path)
    return children.length > 0 && children.every(({ ref }) => ref?.parent)
  }
  return {
    calls: command ? [{ ...userCommandEvents(command, cwd), isUsers: true }] : callEventsOf(entries, cwd, isDelegated),
  }
}

/** From a line on, the tools ran in this folder. */
export interface Move {
  line: number
  cwd: string
}

/** A session as far as its history has read it. */
export interface SessionView {
  id: string
  parent: string | null
  header: Json
  moves: readonly Move[]
  reading: ReadState
  nodes: readonly HistoryNode[]
  /** Changes with every record that is read. */
  stamp: string
}

/** A node that an append leaves alone stays the same object, so its batches are kept. */
type StepCache = WeakMap<HistoryNode, StepBatches>

/** A fork to another folder copies calls that concern only the old one. Older versions state no folder. */
function wasElsewhere(header: Json, stated: string | undefined): boolean {
  const cwd = str(header.cwd) ?? ''
  const source = projectFolderIn(sourceOfFork(header) ?? '')
  return stated === undefined ? source !== undefined && source !== folderNameOf(cwd) : !isSameFolder(stated, cwd)
}

function stepOf(view: SessionView, node: HistoryNode, line: number): StepBatches {
  const { builder, spans, file } = view.reading
  const stated = view.moves.findLast((move) => move.line < line)?.cwd
  const hasNoEvents = (!node.tools && node.kind !== 'event') || (node.inherited && wasElsewhere(view.header, stated))
  const own = hasNoEvents ? [] : builder.factsOf(node.id).map((index) => spans.at(index))
  return batchesOfStep(view.id, node, stepEventsOf.bind(null, file.path, own, stated ?? str(view.header.cwd) ?? null))
}

/** A subagent's prompts are not the user's, and what it inherited is already among its parent's events. */
async function transcriptOf(view: SessionView, steps: StepCache, isRoot: boolean): Promise<TranscriptEvents> {
  const { builder, spans, file } = view.reading
  const batches: EventBatch[] = []
  const spawns: Spawn[] = []
  const pace = pacer()
  const badLines = file.problems.map(({ line }) => line ?? 0)
  let wasCopy = false
  for (const node of view.nodes) {
    if (node.inherited && !isRoot) continue
    const { line } = spans.at(builder.groupOf(node.id).lead.index)
    const step = steps.get(node) ?? stepOf(view, node, line)
    steps.set(node, step)
    const isPrompt = node.kind === 'prompt'
    const initialEvents: FileEvent[] = isPrompt && isRoot ? [USERS_TURN] : []
    if (wasCopy && !node.inherited) initialEvents.unshift(FORKED)
    for (; (badLines[0] ?? line) < line; badLines.shift()) initialEvents.push(DAMAGED_RECORD)
    const from = batches.length
    batches.push({ ...step.opening, isPrompt, initialEvents }, ...step.calls, step.closing)
    for (const child of node.children ?? [])
      spawns.push({ child, label: node.label, from, to: batches.length - 1, riskIfMissing: RISK.named })
    wasCopy = node.inherited === true
    await pace()
  }
  return { id: view.id, parent: (!isRoot && view.parent) || undefined, batches, spawns }
}

/** A session together with its subagents' sessions, at any depth. */
type Family = SessionView & { descendants?: readonly SessionView[] }

const source: FileEventSource<Family, StepCache> = {
  keyOf: ({ id }) => id,
  stampOf: ({ stamp }) => stamp,
  read: async (_view, outdated) => outdated ?? new WeakMap(),
  relatives: ({ descendants = [] }) => [...descendants],
  events: async (read) => ({
    transcripts: await Promise.all(read.map(({ ref, reader }, index) => transcriptOf(ref, reader, index === 0))),
  }),
}

const assemblers = new WeakMap<ReadState, Assembler<Family, StepCache>>()

export async function loadEvents(view: SessionView, descendants: readonly SessionView[]): Promise<HistoryEvents> {
  const assembler = assemblers.get(view.reading) ?? new Assembler(source)
  assemblers.set(view.reading, assembler)
  return (await assembler.load({ ...view, descendants })).eventsOf(view.id)
}
