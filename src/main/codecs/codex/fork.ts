// Codex forks a thread through its app server. It forks by id only after a whole turn of the active branch. Anywhere
// else, it forks from a copy of the rollout that ends where the conversation is cut.
import { Refusal } from '../../../shared/errors.ts'
import type { JsonRpc } from '../../io/json-rpc.ts'
import { chunksOf, linesIn } from '../../storage/json-lines.ts'
import { isObject, type Json, obj, str } from '../../storage/shape.ts'
import type { Forker, ForkPoint } from '../forking.ts'
import { payloadOf, textOf } from './content.ts'
import { headerOf } from './header.ts'
import { activeRanges, lineageOf } from './lineage.ts'
import type { ThreadRef } from './refs.ts'

const MESSAGE_EVENTS = new Map<unknown, string>([
  ['UserMessage', 'user_message'],
  ['AgentMessage', 'agent_message'],
])

const eventOf = (record: Json): unknown => record.type === 'event_msg' && payloadOf(record).type
const endsTurn = (record: Json): boolean => eventOf(record) === 'task_complete' || eventOf(record) === 'turn_aborted'

/** A prompt and a reply are each recorded twice, and the first record comes before the one that starts their node. */
function announcesNext(record: Json): boolean {
  const { type, role, item } = payloadOf(record)
  if (record.type === 'response_item') return type === 'message' && role === 'user'
  return type === 'item_completed' && /^(AgentMessage|Reasoning)$/.test(String(obj(item).type))
}

/** Yields each record with its line number, up to the byte offset `end`. */
function* numberedRecords(path: string, end?: number): Generator<[Json, number]> {
  const position = { offset: 0, line: 1 }
  for (const { bytes } of chunksOf(path, { end })) {
    if (!bytes) position.line++
    for (const { value, line } of bytes ? linesIn(bytes, position) : []) if (isObject(value)) yield [value, line]
  }
}

/** The records of the branch, through the rollouts that it continues, up to the next node or turn. */
async function recordsUpTo(ref: ThreadRef, { tree, last }: ForkPoint): Promise<Json[]> {
  const [lead] = await tree.history.raw(last.id)
  const following = tree.nodes[tree.rowOf(last.id) + 1]
  const [next] = following ? await tree.history.raw(following.id) : []
  const { pieces, problems } = lineageOf(ref)
  const upToLead = pieces.slice(0, pieces.findIndex(({ path }) => path === lead?.file) + 1)
  const ranges = activeRanges({ pieces: upToLead, problems })
  if (!lead?.line || ranges.length === 0) throw new Refusal('The history has changed on disk since it was read.')

  const records: Json[] = []
  let throughLead = 0
  const nextLine = (next?.file === lead.file && next.line) || Infinity
  for (const { piece, end } of ranges) {
    for (const [record, line] of numberedRecords(piece.path, end)) {
      const isPastLead = piece.path === lead.file && line > lead.line
      const leavesTurn = eventOf(record) === 'task_started' || eventOf(record) === 'thread_rolled_back'
      if (isPastLead && (line >= nextLine || leavesTurn)) break
      if (record.type !== 'session_meta' || records.length === 0) records.push(record)
      if (!isPastLead) throughLead = records.length
    }
  }
  while (records.length > throughLead && announcesNext(records.at(-1) as Json)) records.pop()
  return records
}

/** Codex reads a rollout from another path only in the legacy layout, which has no ordinals and other message events. */
function asLegacy({ ordinal: _, ...record }: Json): Json {
  const payload = obj(record.payload)
  if (record.type === 'session_meta')
    return { ...record, payload: { ...payload, history_mode: undefined, history_base: undefined } }
  const item = obj(payload.item)
  const type = eventOf(record) === 'item_completed' && MESSAGE_EVENTS.get(item.type)
  return type ? { ...record, payload: { type, message: textOf(item.content) } } : record
}

async function forkedId(server: JsonRpc, params: object): Promise<string> {
  const id = str(obj(obj(await server.request('thread/fork', { ...params, excludeTurns: true })).thread).id)
  if (!id) throw new Refusal('Codex did not name the new thread.')
  return id
}

export const forker: Forker<ThreadRef> = {
  program: 'codex',
  server: { args: ['app-server'], framing: 'lines' },
  whyNot({ path }) {
    const { isBare, isIntact } = headerOf(path)
    return isBare || !isIntact ? 'Codex cannot resume this thread, since it has no header of a current layout.' : null
  },
  async fork(ref, point, { folder, save, connect }) {
    const records = await recordsUpTo(ref, point)
    const start = records.findLastIndex((record) => eventOf(record) === 'task_started')
    const turn = str(payloadOf(records[start] ?? {}).turn_id)
    const isInTurn = turn !== undefined && !records.slice(start).some(endsTurn)
    const thread = { threadId: ref.id, cwd: folder }

    function fromCopy(server: JsonRpc): Promise<string> {
      // Codex tells the model that the user interrupted a turn that has no end.
      const payload = { type: 'task_complete', turn_id: turn, last_agent_message: null }
      const ending = isInTurn ? [{ timestamp: records.at(-1)?.timestamp, type: 'event_msg', payload }] : []
      return forkedId(server, { ...thread, path: save('conversation.jsonl', [...records.map(asLegacy), ...ending]) })
    }

    const id = await connect(async (server) => {
      const clientInfo = { name: 'backtrail', version: '0' }
      await server.request('initialize', { clientInfo, capabilities: { experimentalApi: true } })
      server.notify('initialized')
      if (turn === undefined || isInTurn || point.last.abandoned) return fromCopy(server)
      // Codex does not know the id of a thread that is read from a kept copy or from another home.
      return forkedId(server, { ...thread, lastTurnId: turn }).catch(() => fromCopy(server))
    })
    return { argv: ['codex', 'resume', id] }
  },
}
