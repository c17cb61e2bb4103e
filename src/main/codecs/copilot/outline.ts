// Finds the subagents in a session's log, which holds their events too. Listing needs this of every log, so it searches
// the bytes and parses only a few lines. After an append, it searches only the new bytes.
import { unlessRefusedSync } from '../../../shared/errors.ts'
import { oneLine } from '../../history/labels.ts'
import { type Bookmark, bookmark, hasOnlyGrown, stampOf } from '../../io/files.ts'
import { StampCache } from '../../io/stamp-cache.ts'
import { recordsFrom } from '../../storage/growing-file.ts'
import { chunksOf, linesAround } from '../../storage/json-lines.ts'
import { obj, str, timeOf } from '../../storage/shape.ts'
import { valueOfLine } from '../../storage/torn-line.ts'
import { eventOf, folderIn, isCopy, isHeader, type LogEvent } from './records.ts'

/** A quote inside a JSON string is escaped, so this matches only a real field. */
const AGENT_ID = /"agentId"\s*:\s*"([^"\\]+)"/g

export interface Subagent {
  /** The id of the call that started it. */
  call: string
  /** The subagent that made that call. Undefined if the session did. */
  caller?: string
  title: string
  /** Its events, and the start of that call, lie between these offsets of the log. */
  start: number
  end: number
  /** False for a version that records its prompt only as the call's argument. */
  hasPrompt: boolean
}

/** Plain JSON. It is cached with the session's summary, so that a log that has not changed is not searched again. */
export interface Outline {
  /** By id, without those that a fork copied. */
  subagents: [string, Subagent][]
  /** Set if the session is a fork. Events before this time are copies. */
  forkedAt: number | null
  /** The folder in which a fork went on. Its header names that of its source. */
  forkedInto?: string
}

class OutlineReader {
  readonly subagents = new Map<string, Subagent>()
  readonly forkedAt: number | null
  forkedInto: string | undefined
  readonly #path: string
  readonly #tasks = new Map<unknown, Pick<Subagent, 'caller' | 'title' | 'start'>>()
  #read: Bookmark | undefined

  constructor(path: string) {
    this.#path = path
    // The history reports an unreadable log when it is opened.
    const [header = {}, second = {}] = unlessRefusedSync(() => [...recordsFrom(path).take(2)]) ?? []
    const startedAt = isHeader(header) ? timeOf(obj(header.data).startTime) : null
    this.forkedAt = isCopy(eventOf(second), startedAt) ? startedAt : null
  }

  /** False for a log that was cut or rewritten, as by a rewind. */
  canReadOn(): boolean {
    return this.#read !== undefined && this.#read.offset > 0 && hasOnlyGrown(this.#path, this.#read)
  }

  readOn(): this {
    let read = this.#read?.offset ?? 0
    unlessRefusedSync(() => {
      for (const { bytes, offset, length, terminated } of chunksOf(this.#path, { start: read })) {
        if (bytes) this.#search(bytes, offset)
        if (terminated) read = offset + length
      }
      this.#read = bookmark(this.#path, read)
    })
    return this
  }

  #search(bytes: Buffer, offset: number): void {
    const startOf = (line: Buffer): number => offset + line.byteOffset - bytes.byteOffset
    const parsed = (line: Buffer): LogEvent => eventOf(obj(valueOfLine(line)))
    if (this.forkedAt !== null && !this.forkedInto) {
      const resumes = [...linesAround(bytes, '"session.resume"')].map(parsed)
      this.forkedInto = resumes
        .map((event) => (isCopy(event, this.forkedAt) ? undefined : folderIn(event)))
        .find(Boolean)
    }
    for (const line of linesAround(bytes, '"task"')) {
      const { type, agent, data } = parsed(line)
      const title = oneLine(str(obj(data.arguments).description) ?? '')
      if (type === 'tool.execution_start')
        this.#tasks.set(data.toolCallId, { caller: agent, title, start: startOf(line) })
    }
    for (const line of linesAround(bytes, '"agentId"')) {
      if (line.includes('"subagent.started"')) this.#add(parsed(line), startOf(line))
      for (const [, id = ''] of line.toString('latin1').matchAll(AGENT_ID)) {
        const subagent = this.subagents.get(id)
        if (!subagent) continue
        subagent.end = startOf(line) + line.length
        subagent.hasPrompt ||= line.includes('"user.message"')
      }
    }
  }

  #add(event: LogEvent, start: number): void {
    const { type, agent, data } = event
    if (type !== 'subagent.started' || !agent || this.subagents.has(agent) || isCopy(event, this.forkedAt)) return
    const task = this.#tasks.get(data.toolCallId) ?? { caller: str(data.parentId), title: '', start }
    this.subagents.set(agent, { ...task, call: str(data.toolCallId) ?? agent, end: start, hasPrompt: false })
  }
}

const readers = new StampCache<OutlineReader>()

export function outlineOf(path: string): Outline {
  const { subagents, forkedAt, forkedInto } = readers.get(path, stampOf(path), (earlier) =>
    (earlier?.canReadOn() ? earlier : new OutlineReader(path)).readOn(),
  )
  return { subagents: structuredClone([...subagents]), forkedAt, forkedInto }
}
