// A session's nodes as one chronicle. The disk never goes back, so it runs in file order, across all branches.
import type { HistoryNode } from '../../../../shared/model.ts'
import type { Share } from '../../../history/files/accounted.ts'
import { Chronicle } from '../../../history/files/chronicle.ts'
import { RISK } from '../../../history/files/evidence.ts'
import {
  DAMAGED_RECORD,
  everywhere,
  type Scene,
  type ToldScene,
  tellScene,
  USERS_TURN,
} from '../../../history/files/scenes.ts'
import type { Reading } from '../../../history/line-history.ts'
import { pathKey, resolvePath } from '../../../history/paths.ts'
import { pacer } from '../../../io/pacing.ts'
import { type LineSpan, recordsAt } from '../../../storage/json-lines.ts'
import { type Json, obj, str } from '../../../storage/shape.ts'
import { idOf, sourceOfFork } from '../entries.ts'
import type { Move } from '../history.ts'
import { folderNameOf, projectFolderIn } from '../stores.ts'
import { actsOf, commandAct } from './calls.ts'

const FORKED = everywhere(RISK.possible, 'the session that this one was forked from may have changed it')

const isSameFolder = (a: string, b: string): boolean => pathKey(resolvePath(null, a)) === pathKey(resolvePath(null, b))

function sceneOf(path: string, spans: readonly LineSpan[], cwd: string | null): Scene {
  const said = recordsAt(path, spans)
    .map(obj)
    .map((entry) => ({ id: idOf(entry), message: obj(entry.message) }))
  const command = said.find(({ message }) => message.role === 'bashExecution')?.message
  return { acts: command ? [commandAct(command, cwd)] : actsOf(said, cwd) }
}

export class SessionFiles {
  readonly #id: string
  readonly #header: Json
  readonly #moves: readonly Move[]
  readonly #reading: Reading
  /** A node that an append leaves alone stays the same object. */
  readonly #told = new WeakMap<HistoryNode, ToldScene>()
  #last: Chronicle | undefined

  constructor(id: string, header: Json, moves: readonly Move[], reading: Reading) {
    this.#id = id
    this.#header = header
    this.#moves = moves
    this.#reading = reading
  }

  async shareOf(nodes: readonly HistoryNode[]): Promise<Share> {
    const { builder, spans, file } = this.#reading
    const [chronicle, pace] = [new Chronicle(), pacer()]
    const badLines = file.problems.map(({ line }) => line ?? 0)
    let wasCopy = false
    for (const node of nodes) {
      const { line } = spans.at(builder.groupOf(node.id).lead.index)
      const { opening, acts, closing } = this.#tell(node, line)
      const finds = node.kind === 'prompt' ? [USERS_TURN] : []
      if (wasCopy && !node.inherited) finds.unshift(FORKED)
      for (; (badLines[0] ?? line) < line; badLines.shift()) finds.push(DAMAGED_RECORD)
      for (const testimony of [{ ...opening, finds }, ...acts, closing]) chronicle.add(testimony)
      wasCopy = node.inherited === true
      await pace()
    }
    if (this.#last) chronicle.derivations.inherit(this.#last.derivations)
    this.#last = chronicle
    return { chronicle, actor: this.#id, family: new Set([this.#id]), isRoot: true }
  }

  #tell(node: HistoryNode, line: number): ToldScene {
    const known = this.#told.get(node)
    if (known) return known
    const { builder, spans, file } = this.#reading
    const stated = this.#moves.findLast((move) => move.line < line)?.cwd
    const isSilent = (!node.tools && node.kind !== 'event') || (node.inherited && this.#wasElsewhere(stated))
    const own = isSilent ? [] : builder.factsOf(node.id).map((place) => spans.at(place))
    const told = tellScene(this.#id, node, sceneOf.bind(null, file.path, own, stated ?? str(this.#header.cwd) ?? null))
    this.#told.set(node, told)
    return told
  }

  /** A fork to another folder copies calls that concern only the old one. Older versions state no folder. */
  #wasElsewhere(stated: string | undefined): boolean {
    const [cwd = '', source] = [str(this.#header.cwd), projectFolderIn(sourceOfFork(this.#header) ?? '')]
    return stated === undefined ? source !== undefined && source !== folderNameOf(cwd) : !isSameFolder(stated, cwd)
  }
}
