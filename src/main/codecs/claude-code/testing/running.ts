// A real process, with the record of it that Claude Code would keep.
import { spawn } from 'node:child_process'
import { join } from 'node:path'
import { localDomain, procStatOf } from '../../../io/processes.ts'
import { put, SESSION } from './transcripts.ts'

/** The process exits with the test's own process, because it reads a pipe from it. */
export function startProcess(home, sessionId = SESSION) {
  const child = spawn('cat')
  const record = { pid: child.pid, sessionId, procStart: procStatOf(child.pid)?.start, pidDomain: localDomain() }
  // Without a start time to compare, a record from before the machine's start would count as stale.
  const startedAt = record.procStart ? 1 : Date.now()
  const path = join(home, 'sessions', `${child.pid}.json`)
  return {
    child,
    path,
    is: (status, more = {}) => put(path, JSON.stringify({ ...record, startedAt, status, ...more })),
  }
}
