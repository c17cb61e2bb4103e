// The layout up to 1.1: a JSON file for each session, message and part.
import { basename, dirname, join } from 'node:path'
import { Refusal } from '../../../../shared/errors.ts'
import type { Problem, RawRecord } from '../../../../shared/model.ts'
import { confined, filesAt, namesIn, pathInside, readBytes, sha256, stampOf, toText } from '../../../io/files.ts'
import { StampCache } from '../../../io/stamp-cache.ts'
import { type Json, obj, str, timeOf } from '../../../storage/shape.ts'
import {
  type Message,
  type MessageHead,
  messageOf,
  type Records,
  recordIn,
  type Session,
  type SessionRef,
  SOURCE,
  withoutHeaders,
} from '../records.ts'

const EXTENSION = '.json'
/** Only the last messages are ever written again. */
const STAMPED_MESSAGES = 2

/** Caches each message file's creation time, which is the only thing that gives the order of messages. */
const creations = new StampCache<number | null>(200_000)

function idsIn(home: string, ...route: string[]): string[] {
  const folder = pathInside(home, 'storage', ...route)
  return (folder ? namesIn(folder) : []).flatMap((name) => (name.endsWith(EXTENSION) ? basename(name, EXTENSION) : []))
}

const routeOf = (kind: string, owner: string, id: string): string => join('storage', kind, owner, id + EXTENSION)

function read(home: string, route: string, what: string, problems: Problem[]): Json | undefined {
  const file = join(home, route)
  try {
    return recordIn(readBytes(confined(home, route)), file, what, problems)
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    problems.push({ file, line: null, message: error.message })
    return undefined
  }
}

const partRoutes = (home: string, message: string): string[] =>
  idsIn(home, 'part', message).map((id) => routeOf('part', message, id))

function stampFor(home: string, path: string, id: string): string {
  const last = idsIn(home, 'message', id).slice(-STAMPED_MESSAGES)
  const routes = last.flatMap((message) => [routeOf('message', id, message), ...partRoutes(home, message)])
  return sha256(stampOf(path, ...[join('storage', 'message', id), ...routes].map((route) => join(home, route))))
}

function sessionAt(home: string, projectId: string, id: string): Session {
  const route: string = routeOf('session', projectId, id)
  const problems: Problem[] = []
  const path = join(home, route)
  const ref: SessionRef = { source: SOURCE, id, path, stamp: stampFor(home, path, id), layout: 'json', home }
  const { parentID, directory, title, version, revert, time } = read(home, route, 'The session', problems) ?? {}
  return {
    ref,
    parent: str(parentID) || null,
    directory: str(directory) || null,
    subfolder: '',
    projectId,
    title: str(title) ?? '',
    version: str(version) ?? '',
    createdAt: timeOf(obj(time).created),
    updatedAt: timeOf(obj(time).updated),
    revert: obj(revert),
    problems,
  }
}

function sessionsOf(home: string, projectId: string): Session[] {
  return idsIn(home, 'session', projectId).map((id) => sessionAt(home, projectId, id))
}

export function sessionsInFiles(home: string): Session[] {
  const folder = pathInside(home, 'storage', 'session')
  const projects = (folder ? namesIn(folder) : []).filter(
    (name) => pathInside(home, 'storage', 'session', name) !== folder,
  )
  return projects.flatMap((projectId) => sessionsOf(home, projectId))
}

export class FileRecords implements Records {
  readonly #ref: SessionRef
  readonly #projectId: string

  constructor(ref: SessionRef) {
    this.#ref = ref
    this.#projectId = basename(dirname(ref.path))
  }

  session(): Session | null {
    const { home, id } = this.#ref
    return idsIn(home, 'session', this.#projectId).includes(id) ? sessionAt(home, this.#projectId, id) : null
  }

  heads(): MessageHead[] {
    const { home } = this.#ref
    let last = 0
    const heads = idsIn(home, 'message', this.#ref.id).map((id) => {
      const path = join(home, this.#route(id))
      const stamp = stampOf(path)
      const time = creations.get(path, stamp, () => timeOf(obj(this.#info(id, [])?.time).created))
      // A message without a time stays after the one that precedes it by id.
      last = time ?? last
      return { head: { id, time, stamp }, order: last }
    })
    return heads.sort((a, b) => a.order - b.order).map(({ head }) => head)
  }

  messages(heads: readonly MessageHead[]): Message[] {
    const { home } = this.#ref
    return heads.map((head) => {
      const problems: Problem[] = []
      const info = this.#info(head.id, problems)
      const parts = idsIn(home, 'part', head.id).map((id) => ({
        ...read(home, routeOf('part', head.id, id), 'The part', problems),
        id,
      }))
      return messageOf(head, info, parts, problems)
    })
  }

  raw({ id }: MessageHead): RawRecord[] {
    return this.#filesOf(id).map((file) => ({ file, line: null, text: withoutHeaders(toText(readBytes(file))) }))
  }

  turnDiffs({ id }: MessageHead): unknown {
    return obj(this.#info(id, [])?.summary).diffs
  }

  children(): SessionRef[] {
    const { home, id } = this.#ref
    return sessionsOf(home, this.#projectId).flatMap(({ parent, ref }) => (parent === id ? ref : []))
  }

  files(): { path: string; shared: boolean }[] {
    const { home, id } = this.#ref
    const own = filesAt(home, routeOf('session', this.#projectId, id))
    return [...own, ...idsIn(home, 'message', id).flatMap((each) => this.#filesOf(each))].map((path) => ({
      path,
      shared: false,
    }))
  }

  #route(message: string): string {
    return routeOf('message', this.#ref.id, message)
  }

  #info(message: string, problems: Problem[]): Json | undefined {
    return read(this.#ref.home, this.#route(message), 'The message', problems)
  }

  #filesOf(message: string): string[] {
    const { home } = this.#ref
    return [this.#route(message), ...partRoutes(home, message)].flatMap((route) => filesAt(home, route))
  }
}
