// Reads test runs from results as they are added. The builder keeps no output, so this cannot wait until calls and
// results are paired.
import { LRUCache } from 'lru-cache'
import { type CallHead, mayRunTests, testRunOf } from '../../../shared/test-runs.ts'
import type { Fact } from '../facts.ts'
import { type BuilderEntry, isCall, isResult } from './entry.ts'

/** A result comes within this many commands of its call. */
const MOST_CALLS = 200

export class TestResults {
  readonly #calls = new LRUCache<string, CallHead>({ max: MOST_CALLS })

  mark({ parts }: Fact, { results = [] }: BuilderEntry): void {
    for (const { block } of parts.filter(isCall)) {
      if (mayRunTests(block)) this.#calls.set(block.id, { name: block.name, command: block.command })
      else this.#calls.delete(block.id)
    }
    for (const [index, { id, whole, output, stderr }] of parts.filter(isResult).entries()) {
      const call = this.#calls.get(id)
      const tests = call && testRunOf({ ...call, output: whole?.() || output, stderr })
      const result = results[index]
      if (tests && result) result.tests = tests
    }
  }
}
