// Markdown is parsed off the page's thread and against a deadline, since some texts take minutes.

import { LRUCache } from 'lru-cache'
import pLimit from 'p-limit'
import { useEffect, useState } from 'react'
import type { NodeContent } from '../../shared/views.ts'
import { deadlineWorker } from './deadline-worker.ts'
import type { Piece } from './markdown-tree.ts'

/** Longer text is a pasted log rather than prose. */
const LONGEST_PARSED = 50_000
const DEADLINE_MS = 3000
/** How long content is held back for its Markdown, so that it does not show plain first and then jump. */
const PATIENCE_MS = 300

interface Parsing {
  done: Promise<void>
  /** Null where it stays plain text. */
  pieces?: Piece[] | null
}

const parse = deadlineWorker<string[], (Piece[] | null)[] | null>(
  () => new Worker(new URL('./markdown.worker.ts', import.meta.url), { type: 'module' }),
  DEADLINE_MS,
  null,
)
const known = new LRUCache<string, Parsing>({ maxSize: 2_000_000, sizeCalculation: (_, text) => text.length + 100 })
const batchQueue = pLimit(1)
/** Resolves when the batch that `waiting` is collecting has been parsed. */
let batchParsed = Promise.resolve()
let waiting = new Map<string, Parsing>()

/** Together, which saves a round trip for each. Where that fails, one of them is to blame, and each is tried alone. */
async function parseWaiting(): Promise<void> {
  const batch = waiting
  waiting = new Map()
  const together = batch.size > 1 ? await parse([...batch.keys()]) : null
  for (const [index, [text, parsing]] of [...batch].entries())
    parsing.pieces = (together ? together[index] : (await parse([text]))?.[0]) ?? null
}

function parsingOf(text: string): Parsing {
  if (text.length > LONGEST_PARSED) return { done: Promise.resolve(), pieces: null }
  const earlier = known.get(text) ?? waiting.get(text)
  if (earlier) return earlier
  if (waiting.size === 0) batchParsed = batchQueue(parseWaiting)
  const parsing: Parsing = { done: batchParsed }
  waiting.set(text, parsing)
  known.set(text, parsing)
  return parsing
}

export async function parseAhead(contents: NodeContent | readonly NodeContent[]): Promise<void> {
  const pending = [contents]
    .flat()
    .flatMap(({ body }) => body.blocks.flatMap((block) => (block.type === 'text' ? parsingOf(block.text) : [])))
    .filter(({ pieces }) => pieces === undefined)
  if (pending.length > 0)
    await Promise.race([
      Promise.all(pending.map(({ done }) => done)),
      new Promise((resolve) => setTimeout(resolve, PATIENCE_MS)),
    ])
}

/** Undefined until it is parsed. */
export function useMarkdown(text: string): Piece[] | null | undefined {
  const [, setParsed] = useState<Parsing>()
  const parsing = parsingOf(text)
  const isPending = parsing.pieces === undefined
  useEffect(() => {
    if (isPending) void parsing.done.then(() => setParsed(parsing))
  }, [parsing, isPending])
  return parsing.pieces
}
