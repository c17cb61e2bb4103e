// A summary needs only the start of a rollout, for its title, and the end, for its status.
import type { Summarized } from '../../history/history.ts'
import { oneLine } from '../../history/labels.ts'
import { statOf } from '../../io/files.ts'
import { chunksOf, linesIn } from '../../storage/json-lines.ts'
import { type Ending, newEnding, noteLine, verdictOn } from './ending.ts'
import { type Line, lineOf, messageOfLine, promptIn } from './records.ts'
import type { LocodeRef } from './stores.ts'

const WINDOW_BYTES = 32 * 1024

/** `start` may lie inside a line: its rest does not parse, and is passed over like any damage. */
function* linesFrom(path: string, start: number): Generator<Line> {
  for (const { bytes } of chunksOf(path, { start, chunkBytes: WINDOW_BYTES })) {
    for (const { value } of bytes ? linesIn(bytes) : []) {
      const line = lineOf(value)
      if (line) yield line
    }
  }
}

function readStart(path: string): { prompt: string | null; startedAt: number | null; started: boolean } {
  const ending = newEnding()
  let startedAt: number | null = null
  for (const line of linesFrom(path, 0)) {
    startedAt ??= line.time
    noteLine(ending, line)
    const message = messageOfLine(line)
    const prompt = message && promptIn(message)
    if (prompt !== null) return { prompt, startedAt, started: true }
  }
  return { prompt: null, startedAt, started: ending.started }
}

function readEnd(path: string): { ending: Ending; updatedAt: number | null } {
  const size = statOf(path)?.size ?? 0
  for (let length = WINDOW_BYTES; ; length *= 8) {
    const ending = newEnding()
    let updatedAt: number | null = null
    for (const line of linesFrom(path, Math.max(0, size - length))) {
      noteLine(ending, line)
      updatedAt = line.time ?? updatedAt
    }
    if (ending.last || length >= size) return { ending, updatedAt }
  }
}

export function summarizeRollout({ source, id, path, project, parent }: LocodeRef): Summarized {
  const { prompt, startedAt, started } = readStart(path)
  const { ending, updatedAt } = readEnd(path)
  const { status, openEnded } = verdictOn({ ...ending, started }, project)
  const title = oneLine(prompt ?? '') || 'Session without a prompt'
  return { summary: { source, id, project, parent, title, status, startedAt, updatedAt }, openEnded }
}
