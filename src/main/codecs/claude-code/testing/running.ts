// A real process, with the record of it that Claude Code would keep.
import { spawn } from 'node:child_process'
import { readFileSync, readlinkSync } from 'node:fs'
import { join } from 'node:path'
import { put, SESSION } from './transcripts.ts'

/** The process exits with the test's own process, because it reads a pipe from it. */
export function startProcess(home, sessionId = SESSION) {
  const child = spawn('cat')
  const procStart = readFileSync(`/proc/${child.pid}/stat`, 'latin1').split(' ')[21]
  const record = { pid: child.pid, sessionId, procStart, pidDomain: `linux::${readlinkSync('/proc/self/ns/pid')}` }
  const path = join(home, 'sessions', `${child.pid}.json`)
  return {
    child,
    path,
    is: (status, more = {}) => put(path, JSON.stringify({ ...record, startedAt: 1, status, ...more })),
  }
}
