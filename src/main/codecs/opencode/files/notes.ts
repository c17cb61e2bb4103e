// What one message tells of files, without any content.
import type { Testimony } from '../../../history/files/chronicle.ts'
import type { TreeSight } from '../../../history/files/evidence.ts'
import { tellScene } from '../../../history/files/scenes.ts'
import type { TreeStore } from '../../../history/files/trees/store.ts'
import { callsLabel } from '../../../history/labels.ts'
import { pathKey, resolvePath } from '../../../history/paths.ts'
import { isOid } from '../../../storage/git/refs.ts'
import { type Json, obj, str, timeOf } from '../../../storage/shape.ts'
import { changedPaths, factOf, isUsersCommand } from '../facts.ts'
import { childOf, SPAWNERS } from '../parts.ts'
import type { Head, Message, Records, Session } from '../records.ts'
import { actsOf, type CallAct } from './calls.ts'

/** A snapshot, and the id of its part where it has one. */
export interface Shot {
  tree: TreeSight
  moment: string | undefined
}

export interface Note {
  head: Head
  role: 'prompt' | 'step' | 'other'
  by: Testimony['by']
  endedAt: number | null
  /** A retry starts the step again. */
  starts: Shot[]
  finishes: Shot[]
  acts: (Omit<CallAct, 'evidence' | 'label'> & { testimony: Testimony })[]
  /** Whether the file of each read ended without a newline, by the call's place. Filled in from later edits. */
  ends: Map<number, boolean>
  changed: string[]
  /** The subagent of each call that ran one, where it is named. */
  children: (string | undefined)[]
  startsBackground: boolean
  isDamaged: boolean
}

export interface Reader {
  session: Session
  records: Records
  storeFor(root: string): TreeStore
}

function shotsIn({ info, parts }: Message, type: string, { storeFor }: Reader): Shot[] {
  const [root, cwd] = [str(obj(info.path).root), str(obj(info.path).cwd)]
  return parts.flatMap(({ id, type: own, snapshot: hash }) => {
    if (own !== type || !root || !cwd || typeof hash !== 'string' || !isOid(hash)) return []
    const [path, folder] = [resolvePath(null, root), resolvePath(null, cwd)]
    // Only the session's own folder is brought up to date.
    const within = pathKey(folder) === pathKey(path) ? undefined : folder
    return { tree: { type: 'tree', path, hash, store: storeFor(root), within } as const, moment: str(id) }
  })
}

const didSpawn = ({ tool, state }: Json): boolean => SPAWNERS.has(tool) && obj(state).status !== 'pending'

function rereader({ records }: Reader, head: Head, ends: Note['ends']): () => { acts: CallAct[] } {
  return () => ({
    acts: records.messages([head]).flatMap((message) => (message ? actsOf(message, (call) => ends.get(call)) : [])),
  })
}

export function noteOf(reader: Reader, head: Head, message: Message): Note {
  const { role, info, parts } = message
  const [fact, ends] = [factOf(message, reader.session), new Map<number, boolean>()]
  const acts = actsOf(message, (call) => ends.get(call))
  const label = acts.length > 0 ? callsLabel(acts) : fact.label
  const told = tellScene(reader.session.ref.id, { id: head.id, label }, rereader(reader, head, ends), { acts })
  return {
    head,
    role: role === 'user' ? 'prompt' : role === 'assistant' && !isUsersCommand(message) ? 'step' : 'other',
    by: told.opening.by,
    endedAt: timeOf(obj(info.time).completed),
    starts: shotsIn(message, 'step-start', reader),
    finishes: shotsIn(message, 'step-finish', reader),
    acts: acts.map(({ read, edited, isCommand }, place) => ({
      read,
      edited,
      isCommand,
      testimony: told.acts[place] as Testimony,
    })),
    ends,
    changed: changedPaths(message),
    children: parts
      .filter((part) => didSpawn(part) && (childOf(part) || obj(part.state).status !== 'error'))
      .map(childOf),
    startsBackground: parts.some(({ state }) => obj(obj(state).input).background === true),
    isDamaged: message.problems.length > 0,
  }
}

/** An edit's diff tells how a file ended when it was last read, if nothing else can have changed it in between. */
export function learnEnds(notes: readonly Note[]): void {
  const reads = new Map<string, [Note, number]>()
  for (const note of notes) {
    if (
      note.role === 'prompt' ||
      note.isDamaged ||
      note.children.length > 0 ||
      note.acts.some(({ isCommand }) => isCommand)
    ) {
      reads.clear()
      continue
    }
    for (const [place, { read, edited, testimony }] of note.acts.entries()) {
      const [reader, call] = (edited && reads.get(edited.path)) ?? []
      if (edited?.endedOpen !== undefined && call !== undefined) reader?.ends.set(call, edited.endedOpen)
      if (read) reads.set(read, [note, place])
      else if (!edited || edited.endedOpen !== undefined)
        for (const { path } of testimony.evidence ?? []) reads.delete(path)
    }
  }
}
