// Summarises a history for the library, from the start and end of its file.
import { relative } from 'node:path'
import type { Summarized } from '../../history/history.ts'
import { oneLine } from '../../history/labels.ts'
import { readClosing } from '../../history/line-history.ts'
import { confined, hasOnlyGrown, statOf } from '../../io/files.ts'
import { type Json, str } from '../../storage/shape.ts'
import { factOf } from './facts.ts'
import { type Head, readHead } from './head.ts'
import { SOURCE, type Surroundings, surroundingsOf } from './layout.ts'
import type { ClaudeRef } from './refs.ts'
import { summaryFor, type Titles, titlesIn } from './scan.ts'
import { agentMeta } from './side-files.ts'
import { flatAgentInput } from './subagents.ts'

const WARM_UP = /^Warm-?up$/
/** A file is created slightly after the timestamps of its first records. */
const BIRTH_SLACK_MS = 2000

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

function agentTitle(path: string, around: Surroundings, head: Head, meta: Json): string {
  const given = str(meta.description) ?? head.request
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

/**
 * Returns what is needed to detect forks. A file created after its last record is a copy, so its birth time is ignored.
 */
function forkingOf(path: string, head: Head, updatedAt: number | null): Pick<Summarized, 'isFork' | 'origin'> {
  if (head.isBranched || head.firstId === null) return { isFork: head.isBranched }
  const bornAt = statOf(path)?.birthtimeMs || Infinity
  return {
    origin: {
      id: head.firstId,
      openedAt: head.openedAt,
      bornAt: bornAt <= (updatedAt ?? 0) + BIRTH_SLACK_MS ? bornAt : null,
    },
  }
}

export function summarize(ref: ClaudeRef, previous?: Summarized): Summarized {
  const around = surroundingsOf(ref.path)
  const path = checkedPath(ref.path, around)
  const { status, openEnded, updatedAt, latest } = readClosing(path, (record) => factOf(record, around.isAgent))
  const head = readHead(path, around.isAgent)
  const meta = around.isAgent ? agentMeta(path) : {}
  const memo = around.isAgent ? undefined : sessionMemo(path, previous?.memo as Memo | undefined)
  const title = memo
    ? memo.titles.custom ||
      ref.desktopTitle ||
      memo.titles.ai ||
      memo.summary ||
      head.request ||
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
    openEnded,
    latest,
    ...(around.isAgent ? { isWarmUp: WARM_UP.test(title) } : forkingOf(path, head, updatedAt)),
    memo,
  }
}
