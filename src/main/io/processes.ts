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
const FIELDS = { state: 0, parent: 1, terminalDevice: 4, start: 19 }
const BOOT_SLACK_MS = 60_000
/** /proc counts 100 clock ticks a second, whatever the kernel's own rate. */
export const TICK_MS = 10

export function readOrEmpty(read: () => string): string {
  try {
    return read().trim()
  } catch {
    return ''
  }
}

export const systemFile = (path: string): string => readOrEmpty(() => readFileSync(path, 'utf8'))
const pidNamespace = (): string => readOrEmpty(() => readlinkSync('/proc/self/ns/pid'))

interface ProcStat {
  name: string
  parent: number
  terminalDevice: number
  start: string
  /** The process has exited, and is only listed until its parent notices. */
  hasEnded: boolean
}

/** Linux only. Returns null if there is no such process. */
export function procStatOf(pid: number): ProcStat | null {
  const stat = systemFile(`/proc/${pid}/stat`)
  const nameEnd = stat.lastIndexOf(')')
  const fields = stat.slice(nameEnd + 2).split(' ')
  const start = fields[FIELDS.start]
  if (start === undefined) return null
  return {
    name: stat.slice(stat.indexOf('(') + 1, nameEnd),
    parent: Number(fields[FIELDS.parent]),
    terminalDevice: Number(fields[FIELDS.terminalDevice]),
    start,
    hasEnded: /[ZX]/.test(fields[FIELDS.state] ?? ''),
  }
}

/** Where the pids that this process sees are valid. A home folder can be shared with other machines and containers. */
export function localDomain(): string {
  return process.platform === 'linux' ? `linux:${systemFile('/etc/machine-id')}:${pidNamespace()}` : process.platform
}

function isLocalDomain(domain: string): boolean {
  const [system, machine = '', ...namespace] = domain.split(':')
  if (system !== process.platform) return false
  if (system !== 'linux') return true
  const ownMachine = systemFile('/etc/machine-id')
  const isOtherMachine = /^[0-9a-f]{32}$/.test(machine) && ownMachine !== '' && machine !== ownMachine
  return !isOtherMachine && namespace.join(':') === pidNamespace()
}

export function exists(pid: number): boolean {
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
  const stat = procStatOf(pid)
  // The same pid with the same start time is the same process, whatever the recorded domain says.
  if (stat?.start === start) return !stat.hasEnded
  return domain === undefined || isLocalDomain(domain) ? false : null
}

/**
 * For a record that has only a pid, and was written at `time`. On Linux, a process that started later only reuses the
 * pid.
 */
export function isAliveSince(pid: number, time: number): boolean {
  if (!isAlive({ pid, start: undefined, domain: undefined, startedAt: time })) return false
  const stat = process.platform === 'linux' ? procStatOf(pid) : null
  const startedAt = stat && Date.now() - uptime() * 1000 + Number(stat.start) * TICK_MS
  return !stat?.hasEnded && (startedAt ?? 0) < time + BOOT_SLACK_MS
}
