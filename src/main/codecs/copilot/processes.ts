// An open session has a file `inuse.PID.lock` in its folder, whether it is idle or not. A kill leaves the file behind.
import { basename, dirname, join } from 'node:path'
import { unlessRefusedSync } from '../../../shared/errors.ts'
import { lstatOf, namesIn, stampOf } from '../../io/files.ts'
import { isAliveSince } from '../../io/processes.ts'
import { StampCache } from '../../io/stamp-cache.ts'
import { plainSize, recordsFrom } from '../../storage/growing-file.ts'
import { obj } from '../../storage/shape.ts'
import type { RecordedProcess, Store } from '../codec.ts'
import { eventOf } from './records.ts'
import { LOG } from './stores.ts'

const LOCK = /^inuse\.(\d+)\.lock$/
/** A request for permission holds the whole diff of an edit. */
const TAIL_BYTES = 1 << 20

const locks = new StampCache<{ pid: number; startedAt: number }[]>()
const waits = new StampCache<boolean>(100)

function locksIn(folder: string): { pid: number; startedAt: number }[] {
  return namesIn(folder).flatMap((name) => {
    const pid = LOCK.exec(name)?.[1]
    return pid ? { pid: Number(pid), startedAt: lstatOf(join(folder, name))?.mtimeMs ?? 0 } : []
  })
}

/** Whether the log ends with a request for permission that has no answer. */
function awaitsApproval(log: string): boolean {
  const callsByRequest = new Map<unknown, unknown>()
  unlessRefusedSync(() => {
    for (const record of recordsFrom(log, Math.max(0, plainSize(log) - TAIL_BYTES))) {
      const { type, data } = eventOf(record)
      if (type === 'permission.requested') callsByRequest.set(data.requestId, obj(data.permissionRequest).toolCallId)
      if (type === 'permission.completed') callsByRequest.delete(data.requestId)
      if (type === 'abort' || type === 'session.resume') callsByRequest.clear()
      if (type !== 'tool.execution_complete') continue
      for (const [request, call] of callsByRequest) if (call === data.toolCallId) callsByRequest.delete(request)
    }
  })
  return callsByRequest.size > 0
}

export function processesIn({ path }: Store): RecordedProcess[] {
  const own = basename(path) === LOG ? dirname(path) : path
  const folders = lstatOf(join(own, LOG)) ? [own] : namesIn(own).map((name) => join(own, name))
  return folders.flatMap((folder) =>
    locks
      .get(folder, stampOf(folder), () => locksIn(folder))
      .map(({ pid, startedAt }): RecordedProcess => {
        const record = { id: basename(folder), folder, pid, startedAt }
        if (!isAliveSince(pid, startedAt)) return { ...record, state: 'gone' }
        const log = join(folder, LOG)
        const isWaiting = waits.get(log, stampOf(log), () => awaitsApproval(log))
        return isWaiting ? { ...record, state: 'waiting', waitingFor: 'approval' } : { ...record, state: 'alive' }
      }),
  )
}
