// Claude Desktop runs Claude Code, and keeps a record of each session in its own folder. The transcripts of its Code
// tab are in the usual store. Each Cowork task has its own Claude Code home, next to its record.
import { basename, isAbsolute, join } from 'node:path'
import { lstatOf, namesIn, stampOf } from '../../io/files.ts'
import { type Host, osDataHome } from '../../io/host.ts'
import { StampCache } from '../../io/stamp-cache.ts'
import { readJson } from '../../storage/json.ts'
import { obj, str } from '../../storage/shape.ts'
import type { Place } from '../codec.ts'

export const COWORK = 'local-agent-mode-sessions'
const CODE_TAB = 'claude-code-sessions'
/** `Claude-3p` is the app's folder when it runs on another provider's API. */
const APP_NAMES = ['Claude', 'Claude-3p']
const STORE_PACKAGE = /(^|\.)Claude_/
const SESSION_NAME = /^local_/
const IN_TASK = /([\\/]local_[^\\/]+)[\\/]\.claude[\\/]projects([\\/][^\\/]+){2}$/

export interface DesktopRecord {
  /** The id of the transcript that the record belongs to. */
  session: string | undefined
  title: string | undefined
}

function appFolders(host: Host): string[] {
  const { env, home, platform } = host
  const config = env.XDG_CONFIG_HOME && isAbsolute(env.XDG_CONFIG_HOME) ? env.XDG_CONFIG_HOME : join(home, '.config')
  const parents = [platform === 'darwin' || platform === 'win32' ? osDataHome(host, 'Roaming') : config]
  if (platform === 'win32') {
    // An app from the Microsoft Store has its roaming folder redirected into its package's.
    const packages = join(osDataHome(host, 'Local'), 'Packages')
    for (const name of namesIn(packages))
      if (STORE_PACKAGE.test(name)) parents.push(join(packages, name, 'LocalCache', 'Roaming'))
  }
  return parents.flatMap((parent) => APP_NAMES.map((name) => join(parent, name)))
}

export function coworkPlaces(host: Host): string[] {
  return appFolders(host).map((app) => join(app, COWORK))
}

/** The app's whole folder counts as the store, so that the search for stores never opens its cookies and tokens. */
export function coworkStoreAt({ path, names }: Place): string | null {
  if (!names) return null
  if (basename(path) === COWORK) return path
  return APP_NAMES.includes(basename(path)) && names.has(COWORK) ? join(path, COWORK) : null
}

const isRealFolder = (path: string): boolean => lstatOf(path)?.isDirectory() ?? false

/** Lists the records and folders of sessions. They are in `<organisation>/<account>/` and its `agent/` subfolder. */
function sessionEntries(root: string): string[] {
  const foldersIn = (folder: string): string[] =>
    namesIn(folder)
      .map((name) => join(folder, name))
      .filter(isRealFolder)
  return foldersIn(root)
    .flatMap(foldersIn)
    .flatMap((account) => [account, join(account, 'agent')].filter(isRealFolder))
    .flatMap((folder) => namesIn(folder).flatMap((name) => (SESSION_NAME.test(name) ? join(folder, name) : [])))
}

/** The `projects` folder of each task. */
export function coworkProjects(root: string): string[] {
  return sessionEntries(root).flatMap((task) => {
    const route = [task, join(task, '.claude'), join(task, '.claude', 'projects')]
    return route.every(isRealFolder) ? route.slice(-1) : []
  })
}

const NO_RECORD: DesktopRecord = { session: undefined, title: undefined }
/** `isCurrent` is false while `record` is left over from an earlier version of the file. */
const records = new StampCache<{ record: DesktopRecord; isCurrent: boolean }>(50_000)

/** Reads only the session id and the title. If the record is missing or damaged, the session just has no such title. */
export function desktopRecordAt(path: string): DesktopRecord {
  const cached = records.get(path, stampOf(path), (outdated) => ({
    record: outdated?.record ?? NO_RECORD,
    isCurrent: false,
  }))
  if (cached.isCurrent) return cached.record
  try {
    // Symlinks are not followed, even within the folder, because the app's settings are there too.
    const { cliSessionId, title } = lstatOf(path)?.isFile() ? obj(readJson(path)) : obj(null)
    cached.record = { session: str(cliSessionId), title: str(title)?.trim() || undefined }
    cached.isCurrent = true
  } catch {
    // The app may be in the middle of writing the record. The last good value is used, and the next call reads again.
  }
  return cached.record
}

/** Returns the path of the desktop record of a Cowork task's transcript, or undefined for any other transcript. */
export function coworkRecordOf(transcript: string): string | undefined {
  const task = IN_TASK.exec(transcript)
  return task ? `${transcript.slice(0, task.index + (task[1]?.length ?? 0))}.json` : undefined
}

/** The paths of the Code tab's records, by the id of their transcript. */
export function codeTabRecords(host: Host): Map<string | undefined, string> {
  const paths = appFolders(host).flatMap((app) => sessionEntries(join(app, CODE_TAB)))
  return new Map(paths.filter((path) => path.endsWith('.json')).map((path) => [desktopRecordAt(path).session, path]))
}
