// Markdown is parsed in a worker with a deadline, because some texts take minutes.

import { LRUCache } from 'lru-cache'
import pLimit from 'p-limit'
import { useEffect, useState } from 'react'
import type { NodeContent } from '../../shared/views.ts'
import { deadlineWorker } from './deadline-worker.ts'
import type { MarkdownNode } from './markdown-tree.ts'

/** Longer text is probably a pasted log, and is shown as plain text. */
const LONGEST_PARSED = 50_000
const DEADLINE_MS = 3000
/** How long content waits for its Markdown to be parsed, so that it does not appear as plain text and then jump. */
const LONGEST_WAIT_MS = 300

interface Parsing {
  done: Promise<void>
  /** Null if the text is shown as plain text. */
  nodes?: MarkdownNode[] | null
}

const parse = deadlineWorker<string[], (MarkdownNode[] | null)[] | null>(
  () => new Worker(new URL('./markdown.worker.ts', import.meta.url), { type: 'module' }),
  DEADLINE_MS,
  null,
)
const cache = new LRUCache<string, Parsing>({ maxSize: 2_000_000, sizeCalculation: (_, text) => text.length + 100 })
const batchQueue = pLimit(1)
/** Resolves when the batch that `waiting` is collecting has been parsed. */
let batchParsed = Promise.resolve()
let waiting = new Map<string, Parsing>()

/**
 * Parses all waiting texts in one message to save round trips. If that fails, each text is tried alone, so that only
 * the one at fault stays plain.
 */
async function parseWaiting(): Promise<void> {
  const batch = waiting
  waiting = new Map()
  const together = batch.size > 1 ? await parse([...batch.keys()]) : null
  for (const [index, [text, parsing]] of [...batch].entries())
    parsing.nodes = (together ? together[index] : (await parse([text]))?.[0]) ?? null
}

function parsingOf(text: string): Parsing {
  if (text.length > LONGEST_PARSED) return { done: Promise.resolve(), nodes: null }
  const earlier = cache.get(text) ?? waiting.get(text)
  if (earlier) return earlier
  if (waiting.size === 0) batchParsed = batchQueue(parseWaiting)
  const parsing: Parsing = { done: batchParsed }
  waiting.set(text, parsing)
  cache.set(text, parsing)
  return parsing
}

export async function parseAhead(contents: NodeContent | readonly NodeContent[]): Promise<void> {
  const pending = [contents]
    .flat()
    .flatMap(({ body }) => body.blocks.flatMap((block) => (block.type === 'text' ? parsingOf(block.text) : [])))
    .filter(({ nodes }) => nodes === undefined)
  if (pending.length > 0)
    await Promise.race([
      Promise.all(pending.map(({ done }) => done)),
      new Promise((resolve) => setTimeout(resolve, LONGEST_WAIT_MS)),
    ])
}

/** Returns undefined until the text is parsed, and null if it must be shown as plain text. */
export function useMarkdown(text: string): MarkdownNode[] | null | undefined {
  const [, setParsed] = useState<Parsing>()
  const parsing = parsingOf(text)
  const isPending = parsing.nodes === undefined
  useEffect(() => {
    if (isPending) void parsing.done.then(() => setParsed(parsing))
  }, [parsing, isPending])
  return parsing.nodes
}
