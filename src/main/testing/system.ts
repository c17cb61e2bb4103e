// What differs between Linux, macOS and Windows for the tests. A test that needs what its system lacks is skipped.
import { execFileSync, spawnSync } from 'node:child_process'
import { rm } from 'node:fs/promises'
import { sep } from 'node:path'
import { join as shellJoin } from 'shlex'
import { onPathOnly } from '../io/programs.ts'

const POSIX = ['linux', 'darwin']

/** The systems that have each feature. */
const SYSTEMS = {
  FIFOs: POSIX,
  signals: POSIX,
  'files that can be deleted while open': POSIX,
  'names that differ only in case': ['linux'],
  'file modes and owners': POSIX,
  'a pseudo-terminal': POSIX,
  'executable shell scripts': POSIX,
  'POSIX file names': POSIX,
  'a limit on a process’s memory': ['linux'],
  '/proc': ['linux'],
  flock: ['linux'],
}

/** A container or a hardened Linux can forbid this. */
const canMount = () => spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'none', '/tmp']).status === 0

export const has = (feature) =>
  feature === 'mounts of its own' ? canMount() : SYSTEMS[feature].includes(process.platform)

let skipCurrentTest = null

/** Vitest and Playwright each say here how to skip the test that is about to run. */
export function skipWith(skip) {
  skipCurrentTest = skip
}

/** Skips the current test, with the reason, unless this system has the feature. */
export function needs(feature) {
  if (!has(feature)) skipCurrentTest(`It needs ${feature}, which this system lacks.`)
}

/** A path or a list of paths, spelled as on Linux, so that one expectation serves every system. */
export const slashed = (paths) => (Array.isArray(paths) ? paths.map(slashed) : paths.replaceAll(sep, '/'))

/** Windows cannot delete a database until its reader, which is idle by then, has closed it. */
export const removeWhenClosed = (path) => rm(path, { recursive: true, force: true, maxRetries: 20 })

export function makeFifo(...paths) {
  needs('FIFOs')
  execFileSync('mkfifo', paths)
}

/** For a run whose environment has no PATH. On Windows it is the sh of Git for Windows. */
export const SH = onPathOnly('sh', process.env, process.platform)?.replace(/^sh$/, '/bin/sh') ?? 'sh'

/** BSD's `sed -i` wants the backup's suffix as a word of its own. */
const BSD_SED = `sed() { if [ "$1" = -i ]; then shift; command sed -i '' "$@"; else command sed "$@"; fi; }\n`

/** Runs a command as an agent or a person would. */
export function runInShell(command, cwd) {
  const script = process.platform === 'darwin' ? BSD_SED + command : command
  return execFileSync(SH, ['-c', script], { cwd, stdio: 'pipe' })
}

/** The words that run `argv` on a new pseudo-terminal. */
export function onPseudoTerminal(argv) {
  needs('a pseudo-terminal')
  if (process.platform === 'linux') return ['script', '-qec', shellJoin(argv), '/dev/null']
  // BSD's `script` refuses the socket that Node gives a child as its input, so `cat` turns that into a pipe.
  return ['bash', '-c', 'exec script -q /dev/null "$@" < <(exec cat 2>/dev/null)', 'bash', ...argv]
}
