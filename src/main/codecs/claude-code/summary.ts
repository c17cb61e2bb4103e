// Summarises a history for the library, from the start and end of its file.

import { relative } from 'node:path'
import type { Summarized } from '../../history/history.ts'
import { oneLine } from '../../history/labels.ts'
import { readClosing } from '../../history/line-history.ts'
import { storedTitle } from '../../history/message-labels.ts'
import { confined, hasOnlyGrown, statOf } from '../../io/files.ts'
import { type Json, str } from '../../storage/shape.ts'
import { acceptedPlanOf, PLAN_REQUEST, planSourceOf } from './accepted-plan.ts'
import { factOf } from './facts.ts'
import { readHead, type TranscriptHead } from './head.ts'
import { locationOf, SOURCE, type TranscriptLocation } from './layout.ts'
import type { ClaudeRef } from './refs.ts'
import { summaryFor, type Titles, titlesIn } from './scan.ts'
import { agentMeta } from './side-files.ts'
import { flatAgentInput } from './subagents.ts'

const WARM_UP = /^Warm-?up$/
/** A file is created slightly after the timestamps of its first records. */
const BIRTH_SLACK_MS = 2000

interface SummaryMemo {
  titles: Titles
  changedAt: number
  summary?: string
}

/** Refuses a transcript that is a link to somewhere outside its project's folder. */
export function checkedPath(path: string, { projectFolder }: TranscriptLocation): string {
  confined(projectFolder, relative(projectFolder, path))
  return path
}

function agentTitle(path: string, location: TranscriptLocation, head: TranscriptHead, meta: Json): string {
  const given = str(meta.description) ?? head.request
  if (given) return given
  const input = flatAgentInput(path, location, head.sessionId)
  return (
    storedTitle(str(input.description) ?? str(input.prompt)) || (location.session === null ? 'Warm-up' : 'Subagent')
  )
}

function sessionMemo(path: string, previous: SummaryMemo | undefined): SummaryMemo {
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
function forkingOf(
  path: string,
  head: TranscriptHead,
  updatedAt: number | null,
): Pick<Summarized, 'isFork' | 'origin'> {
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
  const location = locationOf(ref.path)
  const path = checkedPath(ref.path, location)
  const { status, openEnded, updatedAt, latest } = readClosing(path, (record) => factOf(record, location.isAgent))
  const head = readHead(path, location.isAgent)
  const meta = location.isAgent ? agentMeta(path) : {}
  const memo = location.isAgent ? undefined : sessionMemo(path, previous?.memo as SummaryMemo | undefined)
  const title = memo
    ? [memo.titles.custom, ref.desktopTitle, memo.titles.ai, memo.summary].map(storedTitle).find(Boolean) ||
      head.request ||
      head.firstLabel ||
      'Empty session'
    : agentTitle(path, location, head, meta)
  return {
    summary: {
      source: SOURCE,
      id: ref.id,
      project: head.cwd,
      parent: location.isAgent ? (str(meta.parentAgentId) ?? location.session ?? head.sessionId) : null,
      title: oneLine(title),
      status: status === 'interrupted' && !openEnded && acceptedPlanOf(path) ? 'complete' : status,
      startedAt: head.startedAt,
      updatedAt,
    },
    openEnded,
    latest,
    continues: (head.request?.startsWith(PLAN_REQUEST) && planSourceOf(path)) || undefined,
    ...(location.isAgent ? { isWarmUp: WARM_UP.test(title) } : forkingOf(path, head, updatedAt)),
    memo,
  }
}
