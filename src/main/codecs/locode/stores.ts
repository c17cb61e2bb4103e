// Recognises locode's folders and files, and lists the rollouts in them.
import { basename, dirname, join, parse } from 'node:path'
import { firstBytes, isFolder, namesIn, pathInside, realPath, toText } from '../../io/files.ts'
import { linesIn } from '../../storage/json-lines.ts'
import { obj, str } from '../../storage/shape.ts'
import type { Place, Store } from '../codec.ts'
import { type FileRef, HistoryFiles } from '../history-files.ts'
import { worthSniffing } from '../places.ts'
import { decodeDirname, encodeDirname } from './dirnames.ts'
import { isMessage } from './messages.ts'
import { headerIn } from './records.ts'

export const SOURCE = 'locode'

const ROLLOUT_NAME = /^rollout-.*\.jsonl$/
const ID_IN_NAME = /^rollout-.{19}-(.+)\.jsonl$/
/** Holds the project's path if the folder's name is a hash and cannot be decoded. */
export const CWD_FILE = '.cwd'
const HEAD_BYTES = 16 * 1024

function isSessionFolder(path: string, names: Iterable<string>): boolean {
  const all = [...names]
  return (basename(path).startsWith('+') || all.includes(CWD_FILE)) && all.some((name) => ROLLOUT_NAME.test(name))
}

function holdsSessionFolders(path: string): boolean {
  return namesIn(path).some((name) => isSessionFolder(name, namesIn(join(path, name))))
}

/** Codex names its files and its header alike, but has neither these header fields nor `message` lines. */
function isRollout(path: string): boolean {
  if (/^rollout-.{19}-sess-\d+-\d+\.jsonl$/.test(basename(path))) return true
  const start = firstBytes(path, HEAD_BYTES)
  if (!start.includes('"payload"')) return false
  return [...linesIn(start)].some(({ value }) => {
    const line = obj(value)
    const header = headerIn(obj(value))
    return (
      ('schema_version' in header && 'harness' in header) || (line.type === 'message' && isMessage(obj(line.payload)))
    )
  })
}

/** The whole home counts as the store, so that the search for stores never opens its settings. */
function storePathAt(place: Place): string | null {
  const { path, names } = place
  if (!names) return worthSniffing(place) && isRollout(path) ? path : null
  const sessions = join(path, 'sessions')
  const isHome = basename(path) === '.locode' || (names.has('settings.json') && holdsSessionFolders(sessions))
  if (isHome) return isFolder(sessions) ? realPath(sessions) : sessions
  if (basename(path) === 'sessions' && (basename(dirname(path)) === '.locode' || holdsSessionFolders(path))) return path
  return isSessionFolder(path, names) ? path : null
}

export function detect(place: Place): Store | null {
  const path = storePathAt(place)
  return path === null ? null : { source: SOURCE, path, data: [path] }
}

function projectOfFolder(folder: string): string | null {
  const sidecar = pathInside(folder, CWD_FILE)
  const recorded = sidecar && toText(firstBytes(sidecar, HEAD_BYTES)).replace(/^[\r\n]+|[\r\n]\s*$/g, '')
  return decodeDirname(basename(folder)) ?? (recorded || null)
}

export const rollouts = new HistoryFiles(SOURCE, ROLLOUT_NAME, (path, first) => {
  const { session_id, cwd, parent_id } = headerIn(first)
  const id = str(session_id) || ID_IN_NAME.exec(basename(path))?.[1] || parse(path).name
  return { id, project: str(cwd) || projectOfFolder(dirname(path)), parent: str(parent_id) || null }
})

export async function lookUp(store: Store, working: Place): Promise<FileRef[]> {
  if (!working.names) return []
  const isSessions = isFolder(store.path) && !isSessionFolder(store.path, namesIn(store.path))
  if (!isSessions) return rollouts.at(store.path).filter(({ project }) => project === working.path)
  const folder = pathInside(store.path, encodeDirname(working.path))
  return folder ? rollouts.inFolder(folder) : []
}
