// Reads the files of one folder of a store. An unreadable file is recorded as a problem, and reading continues.

import { join, sep } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import type { LogBlock, Problem, RawRecord } from '../../../shared/model.ts'
import { confined, namesAndLinksIn, pathInside, readBytes, readTail } from '../../io/files.ts'
import { parseJson } from '../../storage/json.ts'
import { isObject, type Json } from '../../storage/shape.ts'
import type { AgentRef } from './layout.ts'

export class Folder {
  readonly path: string
  readonly names: readonly string[]
  readonly problems: Problem[]
  readonly #root: string
  readonly #location: string
  /** The entries that are known not to lead out of the root. */
  readonly #inside: ReadonlySet<string>

  /** Pass `isInside` if the folder is already known not to lead out of `root`. */
  constructor(root: string, path: string, problems: Problem[] = [], isInside = false) {
    this.#root = root
    this.#location = join(root, path)
    this.path = path
    this.problems = problems
    const [names, links] = namesAndLinksIn(this.#location)
    this.names = names
    const isSafe = isInside || (names.length > 0 && pathInside(root, path) !== null)
    this.#inside = new Set(isSafe ? names.filter((name) => !links.includes(name)) : [])
  }

  file(name = ''): string {
    return name ? this.#location + sep + name : this.#location
  }

  folder(name: string, problems: Problem[] = this.problems): Folder {
    return new Folder(this.#root, this.path + sep + name, problems, this.#inside.has(name))
  }

  report(name: string, message: string, line: number | null = null): void {
    this.problems.push({ file: this.file(name), line, message })
  }

  /** Returns null if the file is absent, or if `use` throws a `Refusal`. */
  read<T>(name: string, use: (path: string) => T): T | null {
    if (!this.names.includes(name)) return null
    try {
      return use(this.#inside.has(name) ? this.file(name) : confined(this.#root, this.path, name))
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      this.report(name, error.message)
      return null
    }
  }

  json(name: string): Json | null {
    const parsed = this.read(name, (path) => parseJson(readBytes(path)))
    if (parsed && isObject(parsed.value)) return parsed.value
    if (parsed) this.report(name, `The file is ${parsed.error ?? 'not a JSON object'}.`)
    return null
  }

  /** Returns null for an empty log. */
  log(name: string, most?: number): LogBlock | null {
    const tail = this.read(name, (path) => readTail(path, most))
    if (!tail || (tail.omittedBytes === 0 && tail.text.trim() === '')) return null
    return {
      type: 'log',
      title: name,
      text: tail.text,
      ...(tail.omittedBytes > 0 && { omittedBytes: tail.omittedBytes }),
    }
  }

  /** Returns the files' raw text. Of a huge file, only the end is returned. */
  raw(...names: string[]): RawRecord[] {
    return names.flatMap((name) => {
      const log = this.log(name)
      const omitted = log?.omittedBytes ? `[the first ${log.omittedBytes} bytes are left out]\n` : ''
      return log ? [{ file: this.file(name), line: null, text: omitted + log.text }] : []
    })
  }
}

export function stepFolder({ layout, id }: AgentRef, name: string): Folder {
  return new Folder(layout.root, join(layout.steps, id, name))
}
