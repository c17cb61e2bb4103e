// Keeps the copies of the databases that were read last, and takes a new one when its database has changed.
import { databaseStamp, type PrivateCopy, takeCopy } from './private-copy.ts'
import type { Schema, Tables } from './tables.ts'

const COPIES_KEPT = 16

interface Held<S extends Schema> extends PrivateCopy<S> {
  /** The cache, and each reader at work. The last to let go closes it. */
  holders: number
}

function release<S extends Schema>(copy: Held<S> | undefined): void {
  if (copy && --copy.holders === 0) copy.close()
}

export class PrivateCopies<S extends Schema> {
  readonly #schema: S
  /** By the database's path, the least recently used first. */
  readonly #copies = new Map<string, Held<S>>()
  readonly #underWay = new Map<string, Promise<void>>()

  constructor(schema: S) {
    this.#schema = schema
  }

  /**
   * `use` must not keep the tables once it has ended: the copy is closed once another replaces it.
   * `stillServes` may accept an outdated copy. Throws a `Refusal` for what is not a readable database.
   */
  async withTables<T>(
    path: string,
    use: (tables: Tables<S>) => T | Promise<T>,
    stillServes?: (tables: Tables<S>) => boolean,
  ): Promise<T> {
    await this.#underWay.get(path)
    let copy = this.#copies.get(path)
    if (copy && copy.stamp !== databaseStamp(path) && !stillServes?.(copy.tables)) copy = undefined
    while (!copy) {
      if (!this.#underWay.has(path)) this.#underWay.set(path, this.#refresh(path))
      await this.#underWay.get(path)
      copy = this.#copies.get(path)
    }
    this.#copies.delete(path)
    this.#copies.set(path, copy)
    copy.holders++
    try {
      return await use(copy.tables)
    } finally {
      release(copy)
    }
  }

  #forget(path: string): void {
    release(this.#copies.get(path))
    this.#copies.delete(path)
  }

  async #refresh(path: string): Promise<void> {
    try {
      const copy = await takeCopy(path, this.#schema)
      // An outdated copy is better than a torn one.
      if (copy.stamp === null && this.#copies.get(path)?.stamp) return copy.close()
      this.#forget(path)
      this.#copies.set(path, { ...copy, holders: 1 })
      for (const oldest of [...this.#copies.keys()].slice(0, -COPIES_KEPT)) this.#forget(oldest)
    } finally {
      this.#underWay.delete(path)
    }
  }
}
