// Checks whether a process that an agent recorded is still running. A pid alone is not enough, because pids are reused
// and stores are copied between machines.
import { readFileSync, readlinkSync } from 'node:fs'
import { uptime } from 'node:os'
import { codeOf } from '../../shared/errors.ts'

export interface ProcessIdentity {
  pid: number
  /** On Linux, the process's start time in clock ticks since boot. */
  start: string | undefined
  /** Where the pid is valid: the OS, and on Linux also the machine and the pid namespace, as `linux:ID:pid:[N]`. */
  domain: string | undefined
  startedAt: number | null
}

/** Indexes into the fields that follow the program's name in `/proc/PID/stat`. */
const FIELDS = { state: 0, start: 19 }
const BOOT_SLACK_MS = 60_000

function readOrEmpty(read: () => string): string {
  try {
    return read().trim()
  } catch {
    return ''
  }
}

const systemFile = (path: string): string => readOrEmpty(() => readFileSync(path, 'latin1'))

function isLocalDomain(domain: string): boolean {
  const [system, machine = '', ...namespace] = domain.split(':')
  if (system !== process.platform) return false
  if (system !== 'linux') return true
  const ownMachine = systemFile('/etc/machine-id')
  const isOtherMachine = /^[0-9a-f]{32}$/.test(machine) && ownMachine !== '' && machine !== ownMachine
  return !isOtherMachine && namespace.join(':') === readOrEmpty(() => readlinkSync('/proc/self/ns/pid'))
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return codeOf(error) === 'EPERM'
  }
}

/** Returns null if there is no way to know, as for a process on another machine or in another container. */
export function isAlive({ pid, start, domain, startedAt }: ProcessIdentity): boolean | null {
  if (!Number.isInteger(pid) || pid <= 0) return null
  if (process.platform !== 'linux' || start === undefined) {
    if (domain !== undefined && !isLocalDomain(domain)) return null
    return exists(pid) && (startedAt ?? Infinity) > Date.now() - uptime() * 1000 - BOOT_SLACK_MS
  }
  const stat = systemFile(`/proc/${pid}/stat`)
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
  // The same pid with the same start time is the same process, whatever the recorded domain says.
  if (fields[FIELDS.start] === start) return !/[ZX]/.test(fields[FIELDS.state] ?? '')
  return domain === undefined || isLocalDomain(domain) ? false : null
}
