// Code is shown as plain text until a worker has highlighted it. The worker handles the newest request first, and is
// replaced if it takes too long.

import { LRUCache } from 'lru-cache'
import { useEffect, useState } from 'react'
import { deadlineWorker } from './deadline-worker.ts'
import { type Language, languageOf } from './languages.ts'
import type { Token } from './spans.ts'

const LONGEST_TEXT = 200_000
const DEADLINE_MS = 5000

interface Request {
  key: string
  text: string
  language: Language
  onDone(): void
}

const results = new LRUCache<string, Token[][]>({
  maxSize: 10 * LONGEST_TEXT,
  sizeCalculation: (_lines, key) => key.length,
})
const waiting = new Set<Request>()
let isBusy = false

const highlight = deadlineWorker<[string, Language], Token[][]>(
  () => new Worker(new URL('./highlight.worker.ts', import.meta.url), { type: 'module' }),
  DEADLINE_MS,
  [],
)

async function work(): Promise<void> {
  if (isBusy) return
  isBusy = true
  for (let request = [...waiting].at(-1); request; request = [...waiting].at(-1)) {
    waiting.delete(request)
    if (!results.has(request.key)) results.set(request.key, await highlight([request.text, request.language]))
    request.onDone()
  }
  isBusy = false
}

/** Tokens for each line of `text`, once they are ready. `hint` is a path or a code fence's name. */
export function useHighlight(text: string, hint: string): Token[][] | undefined {
  const language = text.length <= LONGEST_TEXT ? languageOf(hint) : undefined
  const key = language ? `${language}\n${text}` : ''
  const [done, setDone] = useState<{ key: string; lines: Token[][] | undefined }>()
  useEffect(() => {
    if (!language) return
    const request = { key, text, language, onDone: () => setDone({ key, lines: results.get(key) }) }
    if (!results.has(key)) waiting.add(request)
    void work()
    return () => void waiting.delete(request)
  }, [key, text, language])
  return done?.key === key ? done.lines : results.get(key)
}
