// OpenCode imports a session into the folder that it is run in. Its own fork would keep working in the old folder.
import { randomBytes } from 'node:crypto'
import { type Json, num, obj, str } from '../../storage/shape.ts'
import type { Forker, ForkPoint } from '../forking.ts'
import { type Message, messagesIn, type SessionRef } from './records.ts'
import { recordsOf } from './stores.ts'
import { requiredSession } from './summary.ts'

const COUNTS_PER_MS = 0x1000n

/**
 * Returns a function that makes ids as OpenCode does: 48 bits of time and count, then random letters. Importing a
 * session under its old ids would move it. The last of `count` ids is from `now`, so that later ones sort after it.
 */
function idMaker(now: number, count: number): (prefix: 'ses' | 'msg' | 'prt') => string {
  let clock = BigInt(now) * COUNTS_PER_MS - BigInt(count)
  return (prefix) => {
    const time = BigInt.asUintN(48, prefix === 'ses' ? ~clock++ : clock++)
    return `${prefix}_${time.toString(16).padStart(12, '0')}${randomBytes(7).toString('hex')}`
  }
}

function keptMessages(ref: SessionRef, { tree, last }: ForkPoint): Message[] {
  const records = recordsOf(ref)
  const heads = records.heads()
  const end = heads.findLastIndex(({ id }) => tree.find(id) === tree.rowOf(last.id))
  return [...messagesIn(records, heads.slice(0, end + 1))].map(([, message]) => message)
}

/** A prompt's own row is not read if its diffs make it large. The replies to it name the same agent and model. */
function infoOf({ id, role, time, info }: Message, all: readonly Message[]): Json {
  if (role !== 'user') return info
  const reply = all.find((each) => each.info.parentID === id)?.info ?? {}
  const model = { providerID: reply.providerID, modelID: reply.modelID }
  return { role, time: { created: time }, agent: reply.agent ?? reply.mode, model, ...info, summary: undefined }
}

/** Shows the model a call's output again, if OpenCode pruned it only after `time`. */
function unpruned(part: Json, time: number): Json {
  const state = obj(part.state)
  const { compacted, ...times } = obj(state.time)
  return (num(compacted) ?? 0) > time ? { ...part, state: { ...state, time: times } } : part
}

function exportOf(ref: SessionRef, point: ForkPoint, folder: string): Json & { info: { id: string } } {
  const { projectId, title, version } = requiredSession(recordsOf(ref), ref)
  const kept = keptMessages(ref, point)
  const now = Date.now()
  const newId = idMaker(now, kept.flatMap(({ parts }) => parts).length + kept.length + 1)
  const sessionID = newId('ses')
  const ids = new Map<unknown, string>(kept.map(({ id }) => [id, newId('msg')]))
  const cutAt = point.prompt?.time ?? num(obj(kept.at(-1)?.info.time).completed) ?? now
  const messages = kept.map((message) => {
    const messageID = ids.get(message.id)
    // With the old snapshots and their lists of files, `/undo` in the fork would write to the original folder.
    const parts = message.parts
      .filter(({ type }) => type !== 'patch' && type !== 'snapshot')
      .map((part) => ({
        ...unpruned(part, cutAt),
        id: newId('prt'),
        sessionID,
        messageID,
        snapshot: undefined,
        tail_start_id: ids.get(str(part.tail_start_id)),
      }))
    const info = { ...infoOf(message, kept), id: messageID, sessionID, parentID: ids.get(message.info.parentID) }
    return { info, parts }
  })
  const time = { created: now, updated: now }
  const info = { id: sessionID, slug: sessionID, projectID: projectId, directory: folder, title, version, time }
  return { info, messages }
}

export const forker: Forker<SessionRef> = {
  program: 'opencode',
  promptOption: '--prompt',
  // With `--session`, the option is silently ignored.
  takesNoPromptOnResume: true,
  whyNot: ({ layout }) =>
    layout === '2.x' ? 'Backtrail cannot continue a session of OpenCode 2 in another folder.' : null,
  async fork(ref, point, { folder, save }) {
    const session = exportOf(ref, point, folder)
    return {
      first: ['opencode', 'import', save('conversation.json', [session])],
      argv: ['opencode', '--session', session.info.id],
    }
  },
}
