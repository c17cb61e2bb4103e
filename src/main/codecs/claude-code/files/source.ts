// The file events of a session and its subagents.
import { basename, join } from 'node:path'
import { assemblersOf, type FileEventSource } from '../../../files/assembly/assembler.ts'
import type { TranscriptEvents } from '../../../files/assembly/order.ts'
import type { EventBatch } from '../../../files/event-log.ts'
import type { FileEvent } from '../../../files/events.ts'
import type { HistoryEvents } from '../../../files/source.ts'
import { lstatOf, stampOf } from '../../../io/files.ts'
import { mapPaced } from '../../../io/pacing.ts'
import { str } from '../../../storage/shape.ts'
import { locationOf, subagentFiles } from '../layout.ts'
import { agentMeta } from '../side-files.ts'
import { BackupPlacer } from './checkpoints.ts'
import { TranscriptReader } from './reader.ts'
import { truePaths } from './true-paths.ts'

/** The call that started a subagent. */
interface Caller {
  parent: TranscriptReader
  call: string
}

const isFile = (path: string): boolean => lstatOf(path)?.isFile() === true

function agentFiles({ location: { projectFolder, id, isAgent }, calls }: TranscriptReader): string[] {
  if (isAgent) return []
  const flat = [...calls.spawns.values()].flatMap(({ child }) =>
    child && /^[\w-]+$/.test(child) ? join(projectFolder, `agent-${child}.jsonl`) : [],
  )
  return [...new Set([...subagentFiles(projectFolder, id), ...flat])].filter(isFile)
}

/** Finds the call that started each subagent, from its meta file or else from the id in the call's result. */
function callersOf(root: TranscriptReader, agents: readonly TranscriptReader[]): Map<TranscriptReader, Caller> {
  const callers = new Map<string | undefined, Caller>()
  // The root comes last, since a forked subagent repeats its parent's calls.
  for (const parent of [...agents, root]) {
    for (const [call, { child }] of parent.calls.spawns) {
      callers.set(call, { parent, call })
      if (child) callers.set(child, { parent, call })
    }
  }
  return new Map(
    agents.flatMap((agent) => {
      const caller = callers.get(agent.spawnedBy) ?? callers.get(agent.location.id)
      return caller ? [[agent, caller]] : []
    }),
  )
}

function backupPlacer(root: TranscriptReader, truePath: (path: string) => string): BackupPlacer {
  const { byName } = root.sideFiles.missingFiles(root.location, root.batches.at(-1)?.time ?? null)
  return new BackupPlacer(root.checkpoints, root.location, root.location.home === null ? new Map() : byName, truePath)
}

/** `isCopy` identifies the calls that a forked subagent repeats. Only the session itself has `backups`. */
function batchesOf(
  reader: TranscriptReader,
  truePath: (path: string) => string,
  isCopy: (call: string) => boolean,
  backups: BackupPlacer | undefined,
): Promise<EventBatch[]> {
  const unanswered = reader.calls.unanswered()
  const atTruePath = (event: FileEvent): FileEvent => {
    const path = truePath(event.path)
    return path === event.path ? event : { ...event, path }
  }
  return mapPaced(reader.batches, (batch): EventBatch => {
    const { base, edit, initialEvents = [], events = [], ...rest } = batch
    if (batch.call !== undefined && isCopy(batch.call)) return { by: batch.by, startsStep: false, time: batch.time }
    const atPrompt = backups?.at(batch.by.record, base) ?? []
    const beforeEdit = (edit && backups?.beforeEdit(truePath(edit.path), edit.callRecord, edit.hasFailed, base)) ?? []
    const open = unanswered.get(batch)
    return {
      ...rest,
      call: batch.call ?? open?.call,
      initialEvents: [...initialEvents.map(atTruePath), ...atPrompt],
      events: [...beforeEdit, ...events, ...(open?.events ?? [])].map(atTruePath),
    }
  })
}

const source: FileEventSource<string, TranscriptReader> = {
  keyOf: (path) => path,
  stampOf: (path) => stampOf(path),
  relatives: (_path, reader) => agentFiles(reader),

  async read(path, outdated) {
    const reader = outdated?.file.canReadOn() ? outdated : new TranscriptReader(path)
    await reader.readOn()
    reader.spawnedBy ??= str(agentMeta(path).toolUseId)
    return reader
  },

  async events([{ reader: root }, ...others]) {
    const agents = others.map(({ reader }) => reader)
    const readers = [root, ...agents]
    const callers = callersOf(root, agents)
    const started = new Map([...callers].map(([agent, { call }]) => [call, agent.location.id]))
    const callsOf = new Map(readers.map((reader) => [reader, new Set(reader.batches.map(({ call }) => call))]))
    const truePath = truePaths(root)
    const transcripts: TranscriptEvents[] = []
    for (const reader of readers) {
      // A subagent that no call is known to have started counts as the root's.
      const parent = reader === root ? undefined : (callers.get(reader)?.parent ?? root)
      const isCopy = (call: string): boolean =>
        parent !== undefined && [parent, root].some((each) => each !== reader && callsOf.get(each)?.has(call))
      const backups = reader === root ? backupPlacer(root, truePath) : undefined
      transcripts.push({
        id: reader.location.id,
        parent: parent?.location.id,
        batches: await batchesOf(reader, truePath, isCopy, backups),
        spawns: [...reader.calls.spawns].map(([call, spawn]) => ({
          ...spawn,
          child: started.get(call) ?? spawn.child,
        })),
      })
    }
    // A later record can say that a read was truncated, which changes that read's events.
    return { transcripts, revision: readers.reduce((count, { calls }) => count + calls.cutReads.size, 0) }
  },
}

const assemblerOf = assemblersOf(source)

/** A subagent's events are part of its session's, where that session is in the store. */
export async function loadEvents(path: string, sessionId: string | null): Promise<HistoryEvents> {
  const { id, isAgent, projectFolder, session } = locationOf(path)
  const sessionFile = join(projectFolder, `${session ?? basename(sessionId ?? '')}.jsonl`)
  const shared = isAgent && isFile(sessionFile) ? await assemblerOf(sessionFile).load(sessionFile) : undefined
  return (shared?.has(id) ? shared : await assemblerOf(path).load(path)).eventsOf(id)
}
