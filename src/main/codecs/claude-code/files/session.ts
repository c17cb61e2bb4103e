// A session with its subagents as one chronicle, kept up to date as their transcripts grow.
import { basename, join } from 'node:path'
import { LRUCache } from 'lru-cache'
import { freshly, type HistoryEvents } from '../../../files/derived-snapshots.ts'
import { EventLog } from '../../../files/event-log.ts'
import type { FileEvent } from '../../../files/events.ts'
import { lstatOf, stampOf } from '../../../io/files.ts'
import { pacer } from '../../../io/pacing.ts'
import { str } from '../../../storage/shape.ts'
import { subagentFiles, surroundingsOf } from '../layout.ts'
import { agentMeta } from '../side-files.ts'
import type { RecordBatch } from './batch.ts'
import { BackupPlacer } from './checkpoints.ts'
import { inOrder, type Member, type Order } from './order.ts'
import { TranscriptReader } from './reader.ts'
import { truePaths } from './true-paths.ts'

interface SessionEvents {
  log: EventLog
  families: Order['families']
  /** How many reads are known to be cut short. A later record says so, which changes what an earlier one shows. */
  cutReads: number
}

async function build(
  root: TranscriptReader,
  agents: readonly Member[],
  earlier: SessionEvents | undefined,
): Promise<SessionEvents> {
  const { notes, families } = inOrder(root, agents)
  const { byName } = root.sideFiles.losses(root.around, root.batches.at(-1)?.time ?? null)
  const truePath = truePaths(root)
  const backups = new BackupPlacer(
    root.checkpoints,
    root.around,
    root.around.home === null ? new Map() : byName,
    truePath,
  )
  const log = new EventLog()
  const pace = pacer()
  const allCalls = [root.calls, ...agents.map(({ transcript }) => transcript.calls)]
  const unanswered = new Map(allCalls.flatMap((calls) => [...calls.unanswered()]))
  const placed = (each: FileEvent): FileEvent => {
    const path = truePath(each.path)
    return path === each.path ? each : { ...each, path }
  }
  const firstBackup = ({ edit, base }: RecordBatch): FileEvent[] =>
    edit ? backups.beforeEdit(truePath(edit.path), edit.callRecord, edit.hasFailed, base) : []
  for (const note of notes) {
    const { by, startsStep, call, time, base, initialEvents = [], events = [] } = note
    const isOwn = by.actor === root.around.id
    log.add({
      by,
      startsStep,
      call,
      time,
      initialEvents: [...initialEvents.map(placed), ...(isOwn ? backups.at(by.record, base) : [])],
      events: [...(isOwn ? firstBackup(note) : []), ...events, ...(unanswered.get(note) ?? [])].map(placed),
    })
    await pace()
  }
  const cutReads = allCalls.reduce((count, calls) => count + calls.cutReads.size, 0)
  if (earlier?.cutReads === cutReads) log.derivations.inherit(earlier.log.derivations)
  return { log, families, cutReads }
}

class Session {
  readonly #path: string
  readonly #members = new Map<string, Member & { stamp: string }>()
  #told: SessionEvents | undefined
  #hasChanged = false
  readonly told = freshly(() => this.#look())
  #agentCount = 0

  constructor(path: string) {
    this.#path = path
  }

  async #look(): Promise<SessionEvents> {
    const { transcript: root } = await this.#read(this.#path)
    const agents: Member[] = []
    // A transcript that cannot be read counts as missing.
    for (const path of agentFiles(root))
      agents.push(
        ...(await this.#read(path).then(
          (agent) => [agent],
          () => [],
        )),
      )
    if (this.#agentCount !== agents.length) this.#hasChanged = true
    this.#agentCount = agents.length
    if (!this.#told || this.#hasChanged) this.#told = await build(root, agents, this.#told)
    this.#hasChanged = false
    return this.#told
  }

  async #read(path: string): Promise<Member> {
    const stamp = stampOf(path)
    const known = this.#members.get(path)
    if (known?.stamp === stamp) return known
    this.#hasChanged = true
    this.#members.delete(path)
    const transcript = known?.transcript.file.canReadOn() ? known.transcript : new TranscriptReader(path)
    await transcript.readOn()
    const member = { transcript, stamp, spawnedBy: known?.spawnedBy ?? str(agentMeta(path).toolUseId) }
    this.#members.set(path, member)
    return member
  }
}

const isFile = (path: string): boolean => lstatOf(path)?.isFile() === true

function agentFiles({ around: { projectFolder, id, isAgent }, calls }: TranscriptReader): string[] {
  if (isAgent) return []
  const flat = [...calls.spawns.values()].flatMap(({ agent }) =>
    agent && /^[\w-]+$/.test(agent) ? join(projectFolder, `agent-${agent}.jsonl`) : [],
  )
  return [...new Set([...subagentFiles(projectFolder, id), ...flat])].filter(isFile)
}

const sessions = new LRUCache<string, Session>({ max: 2, memoMethod: (path) => new Session(path) })

/** The share of the transcript at `path`, which was read at `readAt`. A subagent's is in its session's chronicle, where that is at hand. */
export async function shareOf(path: string, sessionId: string | null, readAt: number): Promise<HistoryEvents> {
  const { id, isAgent, projectFolder, session } = surroundingsOf(path)
  const sessionFile = join(projectFolder, `${session ?? basename(sessionId ?? '')}.jsonl`)
  const shared = isAgent && isFile(sessionFile) ? await sessions.memo(sessionFile).told(readAt) : undefined
  const { log, families } = shared?.families.has(id) ? shared : await sessions.memo(path).told(readAt)
  return { log: log, actor: id, family: families.get(id) ?? new Set([id]), isRoot: !isAgent }
}
