import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { jsonLines, writeInto } from './generated.ts'

const SESSION = '00000000-0000-4000-a000-000000000000'
const RECORDS_PER_WRITE = 10_000

const uuidOf = (index: number): string => `${index.toString(16).padStart(8, '0')}-0000-4000-a000-000000000001`

function recordAt(index: number): unknown {
  const text = `Node ${index + 1}`
  const usage = { input_tokens: 4, output_tokens: 20, cache_read_input_tokens: 100 * (index % 1000) }
  const reply = { role: 'assistant', id: `msg_${index}`, content: [{ type: 'text', text }], usage }
  return {
    parentUuid: index > 0 ? uuidOf(index - 1) : null,
    cwd: '/home/dev/long',
    sessionId: SESSION,
    ...(index % 2 === 0
      ? { type: 'user', message: { role: 'user', content: text } }
      : { type: 'assistant', message: reply }),
    uuid: uuidOf(index),
    timestamp: new Date(Date.UTC(2026, 0, 1) + index * 2000).toISOString(),
  }
}

/** One session of prompts and replies, labelled "Node 1" and on. */
export function writeLongSession(folder: string, nodes: number): void {
  const path = join(folder, 'projects/-home-dev-long', `${SESSION}.jsonl`)
  writeInto(path, '')
  for (let first = 0; first < nodes; first += RECORDS_PER_WRITE) {
    const length = Math.min(RECORDS_PER_WRITE, nodes - first)
    appendFileSync(path, jsonLines(Array.from({ length }, (_, index) => recordAt(first + index))))
  }
}
