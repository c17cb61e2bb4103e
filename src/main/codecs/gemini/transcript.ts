// A session's files, read as one conversation. The last is followed as it grows.
import { setTimeout } from 'node:timers/promises'
import type { Problem } from '../../../shared/model.ts'
import { stampOf } from '../../io/files.ts'
import { GrowingFile } from '../../storage/growing-file.ts'
import { type Json, timeOf } from '../../storage/shape.ts'
import type { SessionContext } from './calls.ts'
import { Conversation } from './conversation.ts'
import { importTimeOf, locationOf } from './layout.ts'
import { projectOf } from './project.ts'
import { isOneObject, type MessageLocation, readOneObject } from './records.ts'
import type { GeminiRef } from './refs.ts'

const REWRITE_MS = 100
const NO_HEADER = 'The file has no header, so Gemini CLI cannot resume it.'

export function contextOf({ id, path }: Pick<GeminiRef, 'id' | 'path'>): SessionContext {
  return { id, project: projectOf(path), folder: locationOf(path).folder, importedAt: importTimeOf(path) }
}

/** Reads the file again if it looks damaged: it is rewritten in place, so it can briefly be empty or truncated. */
async function readSettled(path: string): Promise<ReturnType<typeof readOneObject>> {
  const stamp = stampOf(path)
  const first = readOneObject(path)
  if (!first.problem) return first
  await setTimeout(REWRITE_MS)
  return stampOf(path) === stamp ? first : readOneObject(path)
}

export class Transcript {
  readonly ref: GeminiRef
  readonly context: SessionContext
  readonly conversation: Conversation
  readonly problems: Problem[] = []
  /** The indexes of the facts that come just after a damaged line. */
  readonly afterDamage = new Set<number>()
  /** Header, rewind and patch lines, for the raw view, by the index of the fact before them. */
  readonly others = new Map<number, MessageLocation[]>()
  header: Json = {}
  #file: GrowingFile | undefined
  #problemCount = 0
  /** Subagents that are waiting for their place in the conversation. */
  #subagents: { path: string; startedAt: number; records: Json[] }[] = []

  constructor(ref: GeminiRef) {
    this.ref = ref
    this.context = contextOf(ref)
    this.conversation = new Conversation(this.context)
  }

  get isTorn(): boolean {
    return this.#file?.isTorn ?? false
  }

  async read(afterChunk?: (fraction: number) => void): Promise<this> {
    const paths = [...this.ref.earlier, this.ref.path]
    for (const path of this.ref.subagents) this.#readSubagent(path)
    for (const [index, path] of paths.entries()) {
      this.header = {}
      this.#file = isOneObject(path) ? undefined : new GrowingFile(path, this.problems)
      if (this.#file) await this.#readLines(this.#file, (part) => afterChunk?.((index + part) / paths.length))
      else await this.#readObject(path)
      if (!('sessionId' in this.header) && !this.isTorn && !this.problems.some(({ file }) => file === path))
        this.problems.push({ file: path, line: 1, message: NO_HEADER })
    }
    this.#takeSubagentsBefore(Infinity)
    return this
  }

  /** Reads what was appended. Returns false if the file was rewritten and must be read from the start. */
  async readOn(): Promise<boolean> {
    if (!this.#file?.canReadOn()) return false
    await this.#readLines(this.#file)
    return true
  }

  #readLines(file: GrowingFile, afterChunk?: (fraction: number) => void): Promise<void> {
    return file.readOn((record, { line, offset, length }) => {
      this.#take(record, { path: file.path, span: { line, offset, length } })
    }, afterChunk)
  }

  async #readObject(path: string): Promise<void> {
    const { records, problem } = await readSettled(path)
    if (problem) this.problems.push(problem)
    for (const record of records) this.#take(record, { path })
  }

  #readSubagent(path: string): void {
    const { records, problem } = readOneObject(path)
    if (problem) this.problems.push(problem)
    this.#subagents.push({ path, startedAt: timeOf(records[0]?.startTime) ?? Infinity, records })
  }

  #takeSubagentsBefore(time: number): void {
    const started = this.#subagents.filter(({ startedAt }) => startedAt < time || time === Infinity)
    if (started.length === 0) return
    this.#subagents = this.#subagents.filter((subagent) => !started.includes(subagent))
    for (const { path, records } of started) this.conversation.takeSubagent(records, { path })
  }

  #take(record: Json, where: MessageLocation): void {
    this.#takeSubagentsBefore(timeOf(record.timestamp) ?? 0)
    const { length } = this.conversation.shown
    if (this.problems.length > this.#problemCount) this.afterDamage.add(length)
    this.#problemCount = this.problems.length
    if ('sessionId' in record) this.header = { ...record, messages: undefined }
    if (where.span && ('sessionId' in record || '$rewindTo' in record || '$patch' in record))
      this.others.set(length - 1, [...(this.others.get(length - 1) ?? []), where])
    this.conversation.take(record, where)
  }
}
