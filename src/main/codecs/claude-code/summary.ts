// A history's line in the library, from the head and tail of its file.

import { basename, dirname, join, relative } from 'node:path'
import type { Summarized } from '../../history/history.ts'
import { oneLine } from '../../history/labels.ts'
import { confined, hasOnlyGrown, statOf } from '../../io/files.ts'
import { chunksOf, linesIn } from '../../storage/json-lines.ts'
import { type Json, obj, str } from '../../storage/shape.ts'
import { type Ending, endingOf } from './ending.ts'
import { type Entry, entryOf } from './entry.ts'
import { type Head, readHead } from './head.ts'
import { SOURCE, type Surroundings, surroundingsOf } from './layout.ts'
import type { ClaudeRef } from './refs.ts'
import { spawningInput, summaryFor, type Titles, titlesIn } from './scan.ts'
import { agentMeta } from './side-files.ts'

const FIRST_TAIL_BYTES = 8 * 1024

interface Memo {
  titles: Titles
  changedAt: number
  summary?: string
}

/** Refuses a transcript that is a link to somewhere outside its project's folder. */
export function checkedPath(path: string, { projectFolder }: Surroundings): string {
  confined(projectFolder, relative(projectFolder, path))
  return path
}

/** Reads further back until a record decides the status. The first line of a window is partial, and does not parse. */
function readEnding(path: string, isAgent: boolean): Ending & { updatedAt: number | null } {
  const size = statOf(path)?.size ?? 0
  for (let window = FIRST_TAIL_BYTES; ; window *= 8) {
    const entries: Entry[] = []
    const indexOf = new Map<string, number>()
    for (const { bytes } of chunksOf(path, { start: Math.max(0, size - window) })) {
      for (const line of bytes ? linesIn(bytes) : []) {
        const entry = entryOf(obj(line.value), line, entries.at(-1)?.id ?? null, isAgent)
        if (entry && !indexOf.has(entry.id)) indexOf.set(entry.id, entries.push(entry) - 1)
      }
    }
    const ending = endingOf(entries, indexOf)
    if (ending.entry || window >= size)
      return { ...ending, updatedAt: entries.findLast(({ time }) => time !== null)?.time ?? null }
  }
}

/** Empty unless this is a 2.0.x agent whose session is at hand. */
export function flatAgentInput(path: string, { id, session }: Surroundings, sessionId: string | null): Json {
  return session === null && sessionId ? spawningInput(join(dirname(path), `${basename(sessionId)}.jsonl`), id) : {}
}

function agentTitle(path: string, around: Surroundings, head: Head, meta: Json): string {
  const given = str(meta.description) ?? head.firstPrompt
  if (given) return given
  const input = flatAgentInput(path, around, head.sessionId)
  return str(input.description) ?? str(input.prompt) ?? (around.session === null ? 'Warm-up' : 'Subagent')
}

function sessionMemo(path: string, previous: Memo | undefined): Memo {
  const changedAt = statOf(path)?.mtimeMs ?? 0
  const titles = titlesIn(path, previous?.titles)
  if (titles.custom || titles.ai) return { titles, changedAt }
  if (!previous || !hasOnlyGrown(path, previous.titles.read)) return { titles, changedAt, summary: summaryFor(path) }
  const summary = summaryFor(path, { offset: previous.titles.read.offset, changedAt: previous.changedAt })
  return { titles, changedAt, summary: summary ?? previous.summary }
}

export function summarize(ref: ClaudeRef, previous?: Summarized): Summarized {
  const around = surroundingsOf(ref.path)
  const path = checkedPath(ref.path, around)
  const { status, entry, updatedAt } = readEnding(path, around.isAgent)
  const head = readHead(path, around.isAgent)
  const meta = around.isAgent ? agentMeta(path) : {}
  const memo = around.isAgent ? undefined : sessionMemo(path, previous?.memo as Memo | undefined)
  const title = memo
    ? memo.titles.custom ||
      ref.desktopTitle ||
      memo.titles.ai ||
      memo.summary ||
      head.firstPrompt ||
      head.firstLabel ||
      'Empty session'
    : agentTitle(path, around, head, meta)
  return {
    summary: {
      source: SOURCE,
      id: ref.id,
      project: head.cwd,
      parent: around.isAgent ? (str(meta.parentAgentId) ?? around.session ?? head.sessionId) : null,
      title: oneLine(title),
      status,
      startedAt: head.startedAt,
      updatedAt,
    },
    openEnded: status === 'interrupted' && entry?.role !== 'interruption',
    memo,
  }
}
