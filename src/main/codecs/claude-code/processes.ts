// Reads Claude Code's record of each running process. The `.key` files next to them are secrets and are never opened.
import { dirname, join } from 'node:path'
import { oneLine } from '../../history/labels.ts'
import { firstBytes, namesIn } from '../../io/files.ts'
import { isAlive } from '../../io/processes.ts'
import { parseJson } from '../../storage/json.ts'
import { num, obj, str, timeOf } from '../../storage/shape.ts'
import type { RecordedProcess, Store } from '../codec.ts'

const RECORD = /^\d+\.json$/
const MOST_BYTES = 64 << 10
const STATES = ['busy', 'idle', 'waiting'] as const

function processIn(path: string, home: string): RecordedProcess | [] {
  const record = obj(parseJson(firstBytes(path, MOST_BYTES)).value)
  const pid = num(record.pid)
  const id = str(record.sessionId)
  const startedAt = timeOf(record.startedAt)
  if (pid === undefined || !id) return []
  const start = record.procStart === undefined ? undefined : String(record.procStart)
  const alive = isAlive({ pid, start, domain: str(record.pidDomain), startedAt })
  const state = alive ? (STATES.find((known) => known === record.status) ?? 'alive') : 'gone'
  const waitingFor = state === 'waiting' ? oneLine(str(record.waitingFor) ?? '') || 'input needed' : undefined
  return alive === null ? [] : { id, folder: home, state, waitingFor, pid, startedAt }
}

export function processesIn({ data }: Store): RecordedProcess[] {
  const home = data.flatMap((path) => (/[\\/]file-history$/.test(path) ? dirname(path) : []))[0]
  if (home === undefined) return []
  const folder = join(home, 'sessions')
  return namesIn(folder).flatMap((name) => (RECORD.test(name) ? processIn(join(folder, name), home) : []))
}
