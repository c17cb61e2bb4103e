// A session's nodes as one chronicle. The disk never goes back, so it runs in file order, across all branches.
import type { HistoryNode } from '../../../../shared/model.ts'
import type { HistoryEvents } from '../../../files/derived-snapshots.ts'
import { EventLog } from '../../../files/event-log.ts'
import { RISK } from '../../../files/events.ts'
import {
  anyFileMayChange,
  batchesOfStep,
  DAMAGED_RECORD,
  type StepBatches,
  type StepEvents,
  USERS_TURN,
} from '../../../files/step-events.ts'
import type { Reading } from '../../../history/line-history.ts'
import { pathKey, resolvePath } from '../../../history/paths.ts'
import { pacer } from '../../../io/pacing.ts'
import { type LineSpan, recordsAt } from '../../../storage/json-lines.ts'
import { type Json, obj, str } from '../../../storage/shape.ts'
import { idOf, sourceOfFork } from '../entries.ts'
import type { Move } from '../history.ts'
import { folderNameOf, projectFolderIn } from '../stores.ts'
import { callEventsOf, userCommandEvents } from './calls.ts'

const FORKED = anyFileMayChange(RISK.possible, 'the session that this one was forked from may have changed it')

const isSameFolder = (a: string, b: string): boolean => pathKey(resolvePath(null, a)) === pathKey(resolvePath(null, b))

function stepEventsOf(path: string, spans: readonly LineSpan[], cwd: string | null): StepEvents {
  const said = recordsAt(path, spans)
    .map(obj)
    .map((entry) => ({ id: idOf(entry), message: obj(entry.message) }))
  const command = said.find(({ message }) => message.role === 'bashExecution')?.message
  return { calls: command ? [userCommandEvents(command, cwd)] : callEventsOf(said, cwd) }
}

export class SessionFiles {
  readonly #id: string
  readonly #header: Json
  readonly #moves: readonly Move[]
  readonly #reading: Reading
  /** A node that an append leaves alone stays the same object. */
  readonly #told = new WeakMap<HistoryNode, StepBatches>()
  #last: EventLog | undefined

  constructor(id: string, header: Json, moves: readonly Move[], reading: Reading) {
    this.#id = id
    this.#header = header
    this.#moves = moves
    this.#reading = reading
  }

  async shareOf(nodes: readonly HistoryNode[]): Promise<HistoryEvents> {
    const { builder, spans, file } = this.#reading
    const log = new EventLog()
    const pace = pacer()
    const badLines = file.problems.map(({ line }) => line ?? 0)
    let wasCopy = false
    for (const node of nodes) {
      const { line } = spans.at(builder.groupOf(node.id).lead.index)
      const { opening, calls, closing } = this.#tell(node, line)
      const initialEvents = node.kind === 'prompt' ? [USERS_TURN] : []
      if (wasCopy && !node.inherited) initialEvents.unshift(FORKED)
      for (; (badLines[0] ?? line) < line; badLines.shift()) initialEvents.push(DAMAGED_RECORD)
      for (const batch of [{ ...opening, initialEvents }, ...calls, closing]) log.add(batch)
      wasCopy = node.inherited === true
      await pace()
    }
    if (this.#last) log.derivations.inherit(this.#last.derivations)
    this.#last = log
    return { log: log, actor: this.#id, family: new Set([this.#id]), isRoot: true }
  }

  #tell(node: HistoryNode, line: number): StepBatches {
    const known = this.#told.get(node)
    if (known) return known
    const { builder, spans, file } = this.#reading
    const stated = this.#moves.findLast((move) => move.line < line)?.cwd
    const isSilent = (!node.tools && node.kind !== 'event') || (node.inherited && this.#wasElsewhere(stated))
    const own = isSilent ? [] : builder.factsOf(node.id).map((place) => spans.at(place))
    const told = batchesOfStep(
      this.#id,
      node,
      stepEventsOf.bind(null, file.path, own, stated ?? str(this.#header.cwd) ?? null),
    )
    this.#told.set(node, told)
    return told
  }

  /** A fork to another folder copies calls that concern only the old one. Older versions state no folder. */
  #wasElsewhere(stated: string | undefined): boolean {
    const cwd = str(this.#header.cwd) ?? ''
    const source = projectFolderIn(sourceOfFork(this.#header) ?? '')
    return stated === undefined ? source !== undefined && source !== folderNameOf(cwd) : !isSameFolder(stated, cwd)
  }
}
