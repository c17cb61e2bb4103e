// Lists this machine's processes. Linux has them in /proc. macOS and Windows offer Node no such thing, so there the
// system's own programs are asked, with arguments that never come from a store.
import { execFile } from 'node:child_process'
import { readdirSync, readlinkSync } from 'node:fs'
import { uptime } from 'node:os'
import { type Host, powerShellPath } from './host.ts'
import { procStatOf, readOrEmpty, systemFile, TICK_MS } from './processes.ts'

export interface RunningProcess {
  pid: number
  parent: number
  /** The executable's file name, which Linux and macOS cut to 15 or 16 characters. */
  name: string
  /** The command line, with spaces between its words. */
  command: string
  /** The start time as the system spells it. Together with `pid`, it names one process. */
  start: string
  startedAt: number
  /** The controlling terminal, such as `pts/3` or `ttys004`. */
  tty: string | null
}

/** What takes longer to find out about a process. A field is absent where the system does not tell. */
export interface ProcessDetails {
  cwd?: string
  openFiles?: string[]
  /** Only the variables that were asked for. The others can hold secrets, and are not kept. */
  variables: Record<string, string>
}

type System = Pick<Host, 'platform' | 'env'>

const DEADLINE_MS = 10_000
const FIRST_PTS_MAJOR = 136
const POSIX_ENV = { PATH: '/bin:/usr/bin:/usr/sbin', LC_ALL: 'C', TZ: 'UTC' }
const PS_ROW = /^ *(\d+) +(\d+) +(\S+) +(\S+) +(\w+ \w+ +\d+ [\d:]+ \d+) +(.*)$/gm
const WINDOWS_QUERY = [
  '[Console]::OutputEncoding = [Text.Encoding]::UTF8;',
  'Get-CimInstance Win32_Process | Where-Object CreationDate | ForEach-Object {',
  "($_.ProcessId, $_.ParentProcessId, $_.CreationDate.ToUniversalTime().ToString('o'), $_.Name,",
  "($_.CommandLine -replace '\\s', ' ')) -join [char]9 }",
].join(' ')

export const bootTime = (): number => Date.now() - uptime() * 1000

/** Empty if the program is missing or was stopped. `lsof` and `ps` exit with 1 if one of several processes has ended. */
function outputOf(program: string, args: readonly string[], env: System['env'] = POSIX_ENV): Promise<string> {
  const options = { env, timeout: DEADLINE_MS, maxBuffer: 64 << 20, windowsHide: true }
  return new Promise((resolve) => {
    execFile(program, args, options, (error, stdout) => resolve(error && error.code !== 1 ? '' : stdout))
  })
}

function linuxTty(device: number): string | null {
  const major = (device >> 8) & 0xfff
  const minor = (device & 0xff) | ((device >> 12) & 0xfff00)
  if (major >= FIRST_PTS_MAJOR) return `pts/${(major - FIRST_PTS_MAJOR) * 256 + minor}`
  return device === 0 ? null : `tty${minor}`
}

function listLinux(): RunningProcess[] {
  const bootedAt = bootTime()
  return namesOrNone('/proc').flatMap((entry) => {
    const stat = /^\d+$/.test(entry) && procStatOf(Number(entry))
    if (!stat || stat.hasEnded) return []
    const { name, parent, start, terminalDevice } = stat
    return {
      pid: Number(entry),
      parent,
      name,
      start,
      startedAt: bootedAt + Number(start) * TICK_MS,
      tty: linuxTty(terminalDevice),
      // Read on demand, because few are needed, and reading that of a process which is stuck on a disk can block.
      get command(): string {
        return systemFile(`/proc/${entry}/cmdline`).replaceAll('\0', ' ').trim()
      },
    }
  })
}

function namesOrNone(folder: string): string[] {
  try {
    return readdirSync(folder)
  } catch {
    return []
  }
}

/** A name can hold spaces, and so can a command line, so each is the last column of a listing of its own. */
async function listWithPs(): Promise<RunningProcess[]> {
  const list = (...columns: string[]): Promise<string> =>
    outputOf('ps', ['-A', '-ww', ...columns.flatMap((column) => ['-o', `${column}=`])])
  const [rows, names] = await Promise.all([list('pid', 'ppid', 'tty', 'stat', 'lstart', 'args'), list('pid', 'ucomm')])
  // Without their names, the agents' processes would seem to have ended.
  if (names === '') return []
  const nameByPid = new Map([...names.matchAll(/^ *(\d+) +(.*?) *$/gm)].map(([, pid, name]) => [pid, name]))
  return [...rows.matchAll(PS_ROW)].flatMap(([, pid, parent, tty = '', state = '', start = '', command = '']) =>
    state.startsWith('Z')
      ? []
      : {
          pid: Number(pid),
          parent: Number(parent),
          name: nameByPid.get(pid) ?? '',
          command: command.trim(),
          start,
          startedAt: Date.parse(`${start} UTC`),
          tty: tty.startsWith('?') ? null : tty,
        },
  )
}

export function parseWindowsProcesses(output: string): RunningProcess[] {
  return [...output.matchAll(/^\ufeff?(\d+)\t(\d+)\t(\S+)\t([^\t]*)\t(.*)$/gm)].map(
    ([, pid, parent, start = '', name = '', command = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      name: name.replace(/\.exe$/i, ''),
      command,
      start,
      startedAt: Date.parse(start),
      tty: null,
    }),
  )
}

async function listWindows(env: System['env']): Promise<RunningProcess[]> {
  if (!env.SystemRoot) return []
  const powerShell = powerShellPath(env)
  const args = ['-NoProfile', '-NonInteractive', '-Command', WINDOWS_QUERY]
  return parseWindowsProcesses(await outputOf(powerShell, args, env))
}

export class ProcessTable {
  readonly all: readonly RunningProcess[]
  readonly #byPid: Map<number, RunningProcess>

  constructor(all: readonly RunningProcess[]) {
    this.all = all
    this.#byPid = new Map(all.map((each) => [each.pid, each]))
  }

  /** Returns null if the system does not list its processes. */
  static async read({ platform, env }: System): Promise<ProcessTable | null> {
    const all = platform === 'linux' ? listLinux() : await (platform === 'win32' ? listWindows(env) : listWithPs())
    return all.length > 0 ? new ProcessTable(all) : null
  }

  get(pid: number): RunningProcess | undefined {
    return this.#byPid.get(pid)
  }

  /** Nearest first. Windows keeps naming a parent that has ended, whose pid a younger process may have by now. */
  ancestorsOf(child: RunningProcess): RunningProcess[] {
    const line = [child]
    for (let last = child; ; ) {
      const parent = this.get(last.parent)
      if (!parent || parent.startedAt > last.startedAt || line.includes(parent)) return line.slice(1)
      line.push(parent)
      last = parent
    }
  }
}

function variablesIn(assignments: readonly string[], names: readonly string[]): Record<string, string> {
  const found = names.flatMap((name) => {
    const assignment = assignments.findLast((each) => each.startsWith(`${name}=`))
    return assignment ? [[name, assignment.slice(name.length + 1)]] : []
  })
  return Object.fromEntries(found)
}

function linuxDetails(pid: number, variables: readonly string[]): ProcessDetails {
  const target = (link: string): string => readOrEmpty(() => readlinkSync(`/proc/${pid}/${link}`))
  const descriptors = namesOrNone(`/proc/${pid}/fd`)
  return {
    cwd: target('cwd') || undefined,
    openFiles: descriptors.length > 0 ? descriptors.map((fd) => target(`fd/${fd}`)) : undefined,
    variables: variablesIn(systemFile(`/proc/${pid}/environ`).split('\0'), variables),
  }
}

/** `lsof` writes each byte outside ASCII as `\xNN`, and a backslash twice. */
function unescaped(name: string): string {
  const bytes = name.replace(/\\(?:x([0-9a-f]{2})|\\)/g, (_, hex) =>
    hex ? String.fromCharCode(Number(`0x${hex}`)) : '\\',
  )
  return Buffer.from(bytes, 'latin1').toString()
}

async function detailsWithLsof(pids: readonly number[], names: readonly string[]): Promise<ProcessDetails[]> {
  const [files, environments] = await Promise.all([
    outputOf('lsof', ['-n', '-P', '-w', '-F', 'fn', '-p', pids.join(',')]),
    outputOf('ps', ['-E', '-ww', '-o', 'pid=', '-o', 'args=', '-p', pids.join(',')]),
  ])
  if (files === '') return []
  const sections = files.split(/^p/m)
  const lines = environments.split('\n').map((line) => line.trim().split(' '))
  return pids.map((pid) => {
    const section = sections.find((each) => each.startsWith(`${pid}\n`))
    const cwd = section && /^fcwd\nn(.*)$/m.exec(section)?.[1]
    return {
      cwd: cwd ? unescaped(cwd) : undefined,
      openFiles: section?.match(/(?<=^f\d+\nn).*$/gm)?.map(unescaped),
      variables: variablesIn(lines.find(([first]) => first === String(pid)) ?? [], names),
    }
  })
}

/** Windows tells neither the working folder of another process, nor its open files or variables. */
export async function detailsOf(
  platform: NodeJS.Platform,
  pids: readonly number[],
  variables: readonly string[],
): Promise<Map<number, ProcessDetails>> {
  if (platform === 'win32' || pids.length === 0) return new Map()
  const details =
    platform === 'linux' ? pids.map((pid) => linuxDetails(pid, variables)) : await detailsWithLsof(pids, variables)
  return new Map(details.map((each, index) => [pids[index] as number, each]))
}
