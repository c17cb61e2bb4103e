// Knows where Claude Code keeps its files, and recognises which of them an opened path is.

import { basename, dirname, join, sep } from 'node:path'
import { isFolder, lstatOf, namesIn, readAt, statOf, toText, withFile } from '../../io/files.ts'
import { pastStrayLines } from '../../storage/json-lines.ts'
import type { Host, Place, Store } from '../codec.ts'
import { COWORK, coworkPlaces, coworkProjects, coworkStoreAt } from './desktop-app.ts'
import { firstField } from './first-field.ts'

export const SOURCE = 'claude-code'

const SESSION_FILE = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\.jsonl$/i
export const AGENT_FILE = /^agent-.+\.jsonl$/
export const PROJECT_FOLDER = /^(-|[A-Za-z]--)/
const HOME_SIGNS = [
  'file-history',
  'settings.json',
  '.credentials.json',
  '.claude.json',
  'history.jsonl',
  'shell-snapshots',
]
const TRANSCRIPT_SIGN =
  /"parentUuid"\s*:|"type"\s*:\s*"(file-history-snapshot|queue-operation|ai-title|custom-title)"|"leafUuid"\s*:/
const SNIFF_BYTES = 32 * 1024
const DEEPEST_SUBAGENT = 4

/** Where a transcript is within its store, as derived from its path. */
export interface TranscriptLocation {
  id: string
  isAgent: boolean
  projectFolder: string
  /**
   * The session whose folder holds the subagents and large results. Null for a 2.0.x subagent: only
   * its records name it.
   */
  session: string | null
  /** The folder that holds `file-history`; null for a file copied out of its store. */
  home: string | null
}

export function idOf(name: string): string {
  return name.replace(/\.jsonl$/, '').slice(AGENT_FILE.test(name) ? 'agent-'.length : 0)
}

export function locationOf(path: string): TranscriptLocation {
  const name = basename(path)
  const id = idOf(name)
  const isAgent = AGENT_FILE.test(name)
  const subagents = isAgent ? path.lastIndexOf(`${sep}subagents${sep}`) : -1
  const sessionFolder = subagents < 0 ? null : path.slice(0, subagents)
  const projectFolder = dirname(sessionFolder ?? path)
  const projects = dirname(projectFolder)
  return {
    id,
    isAgent,
    projectFolder,
    session: sessionFolder ? basename(sessionFolder) : isAgent ? null : id,
    home: basename(projects) === 'projects' ? dirname(projects) : null,
  }
}

export function defaultPlaces(host: Host): string[] {
  const { env, home } = host
  const homes = env.CLAUDE_CONFIG_DIR
    ? [env.CLAUDE_CONFIG_DIR]
    : [join(home, '.claude'), join(home, '.config', 'claude')]
  return [...homes, ...coworkPlaces(host)]
}

function isTranscript({ path, chosen }: Place): boolean {
  const name = basename(path)
  if (!chosen && (!/\.(jsonl|ndjson)$/.test(name) || name === 'history.jsonl')) return false
  if (!statOf(path)?.isFile()) return false
  try {
    const bytes = withFile(path, (file) => readAt(file, 0, SNIFF_BYTES))
    const start = toText(pastStrayLines(bytes))
    return toText(bytes) === ''
      ? SESSION_FILE.test(name)
      : start.trimStart().startsWith('{') && TRANSCRIPT_SIGN.test(start)
  } catch {
    return SESSION_FILE.test(name)
  }
}

function isProjectFolder(path: string): boolean {
  return (
    PROJECT_FOLDER.test(basename(path)) &&
    namesIn(path).some((name) => SESSION_FILE.test(name) || AGENT_FILE.test(name))
  )
}

function isHome({ path, names }: Place): boolean {
  if (!names?.has('projects')) return false
  if (basename(path) === '.claude') return true
  const projects = namesIn(join(path, 'projects'))
  return (
    HOME_SIGNS.some((name) => names.has(name)) &&
    (projects.length === 0 || projects.some((name) => isProjectFolder(join(path, 'projects', name))))
  )
}

function isProjectsFolder({ path, names }: Place): boolean {
  return basename(path) === 'projects' && [...(names ?? [])].some((name) => isProjectFolder(join(path, name)))
}

export function detect(place: Place): Store | null {
  const { path } = place
  const store = (data: string[], home: string | null): Store => ({
    source: SOURCE,
    path: data[0] ?? path,
    data: home === null ? data : [...data, join(home, 'file-history')],
  })
  if (!place.names) {
    if (!isTranscript(place)) return null
    const { projectFolder, id, home } = locationOf(path)
    return store([path, join(projectFolder, id)], home)
  }
  const cowork = coworkStoreAt(place)
  if (cowork !== null) return store([cowork], null)
  if (isHome(place)) return store([join(path, 'projects')], path)
  if (isProjectsFolder(place)) return store([path], dirname(path))
  return isProjectFolder(path) ? store([path], locationOf(join(path, 'any')).home) : null
}

/** The subagent transcripts of a session, nested and workflow agents included. */
export function subagentFiles(projectFolder: string, session: string): string[] {
  const walk = (folder: string, depth: number): string[] =>
    namesIn(folder).flatMap((name) => {
      if (AGENT_FILE.test(name)) return [join(folder, name)]
      const descends = depth < DEEPEST_SUBAGENT && !name.endsWith('.json') && lstatOf(join(folder, name))?.isDirectory()
      return descends ? walk(join(folder, name), depth + 1) : []
    })
  return walk(join(projectFolder, session, 'subagents'), 1)
}

export function filesInProject(folder: string): string[] {
  return namesIn(folder).flatMap((name) =>
    name.endsWith('.jsonl') ? [join(folder, name)] : subagentFiles(folder, name),
  )
}

function filesOfSession(path: string): string[] {
  const { isAgent, projectFolder, id } = locationOf(path)
  if (isAgent) return [path]
  const flatAgents = namesIn(projectFolder)
    .filter((name) => AGENT_FILE.test(name))
    .map((name) => join(projectFolder, name))
    .filter((agent) => firstField(agent, 'sessionId') === id)
  return [path, ...flatAgents, ...subagentFiles(projectFolder, id)]
}

export function projectFolders({ path }: Store): string[] {
  const inside = (folder: string): string[] => namesIn(folder).map((name) => join(folder, name))
  if (basename(path) === COWORK) return coworkProjects(path).flatMap(inside)
  return basename(path) === 'projects' ? inside(path) : [path]
}

export function transcriptsIn(store: Store): string[] {
  if (!statOf(store.path)) return []
  return isFolder(store.path) ? projectFolders(store).flatMap(filesInProject) : filesOfSession(store.path)
}
