import { type MouseEvent, memo, type ReactNode, useRef } from 'react'
import type { Finding } from '../../shared/findings.ts'
import { counted, formatTime, NO_PROJECT } from '../../shared/format.ts'
import type { LibraryEntry, RunSummary } from '../../shared/library.ts'
import { describeEnd } from '../../shared/liveness.ts'
import { ESTIMATE_NOTE, formatCost } from '../../shared/usage.ts'
import { LineCounts } from '../changes/LineCounts.tsx'
import { showChanges } from '../changes/store.ts'
import { FindingLine } from '../findings/marks.tsx'
import { showFinding } from '../findings/showing.ts'
import { GitLine } from '../git/marks.tsx'
import { endOf } from '../history/cursor.ts'
import { whenListed } from '../history/open-by-id.ts'
import { currentHistory, moveTo, openHistory } from '../history/store.ts'
import { ageOf } from '../library/age.ts'
import { EntryBadges } from '../library/EntryBadges.tsx'
import { EntryStatus } from '../library/EntryStatus.tsx'
import { undismissed } from '../library/findings.ts'
import { SourceIcon } from '../library/SourceIcon.tsx'
import { showInspector, showView } from '../shell/layout.ts'
import { baseName, shortPath, usePreferences } from '../shell/preferences.ts'
import { focusSoon } from '../ui/focus.ts'
import { anchorAtPointer, openMenu } from '../ui/Menu.tsx'
import { useCall } from '../ui/use-call.ts'
import { useReturns } from '../ui/use-returns.ts'
import { useWasNear } from '../ui/use-was-near.ts'
import { isUnread } from './attention.ts'
import { markSeen } from './seen.ts'

/** Describes what the agent is doing, or why it stopped. */
function stateOf(entry: LibraryEntry, summary: RunSummary | null | undefined, now: number): string | undefined {
  const { status, waitingFor, doing, endedBy } = entry
  if (waitingFor) return `Waiting for you (${waitingFor})${doing ? `: ${doing}` : ''}`
  if (status === 'running') return doing ?? 'Working'
  if (endedBy) return describeEnd(entry, summary?.reason ?? '', now)
  if (status !== 'failed' && status !== 'interrupted') return undefined
  return summary?.reason ?? (status === 'failed' ? 'Failed' : 'Interrupted')
}

/**
 * A failed run opens on its stderr tail, a waiting one on the call that waits, one with findings on the gravest, and any
 * other on what it changed or said.
 */
async function open(
  shown: LibraryEntry,
  summary: RunSummary | null | undefined,
  finding: Finding | undefined,
): Promise<void> {
  // At launch, a card can be shown before the library has its history.
  const { key, status, waitingFor } = (await whenListed(shown)) ?? shown
  const info = (await openHistory(key)) && currentHistory()?.info
  if (!info) return
  if (status === 'failed' || waitingFor) {
    showView('graph')
    showInspector(!waitingFor && (info.loaded < 1 || info.diagnosticCount > 0) ? 'stderr' : 'step')
    if (info.loaded === 1 && info.rows > 0) await moveTo(endOf(info))
  } else if (finding) await showFinding(finding)
  else if (!summary || summary.changes?.files) showChanges('history')
  else showView('conversation')
  focusSoon('steps')
}

interface Props {
  entry: LibraryEntry
  now: number
  /** The card is in the Running section, possibly only because a child agent is running. */
  isBusy: boolean
}

export const RunCard = memo(function RunCard({ entry, now, isBusy }: Props): ReactNode {
  const { key, title, source, project, filedUnder = project, status, waitingFor, updatedAt } = entry
  const card = useRef<HTMLButtonElement>(null)
  const summary = useCall(
    'runSummary',
    useWasNear(card) ? [key] : null,
    `${updatedAt} ${status} ${useReturns()} ${entry.findings?.map(({ id }) => id)}`,
  ).value
  const findings = undismissed(
    entry,
    summary?.findings,
    usePreferences(({ dismissed }) => dismissed),
  )
  const { reply, changes, isApproximate, cost } = summary ?? {}
  const state = isBusy && status !== 'running' ? 'A subagent is working' : stateOf(entry, summary, now)
  const unread = usePreferences(({ seen }) => isUnread(entry, seen))
  const lastLine = waitingFor ? entry.terminal : reply
  const folder = waitingFor && project ? shortPath(project) : filedUnder && baseName(filedUnder)
  function onContextMenu(event: MouseEvent): void {
    openMenu(anchorAtPointer(event), [[{ label: 'Mark as read', run: () => markSeen([entry]) }]])
  }
  return (
    <li>
      <button
        ref={card}
        type="button"
        className={`run ${unread || waitingFor ? 'unread' : ''}`}
        onClick={() => open(entry, summary, findings[0])}
        onContextMenu={unread ? onContextMenu : undefined}
      >
        <EntryStatus entry={entry} />
        <span className="run-line">
          <strong className="clip" data-tooltip={title}>
            {title}
          </strong>
          <EntryBadges entry={entry} />
          <span className="fill" />
          {changes && (changes.files > 0 || changes.hasBlindSpots) && (
            <span className="minor">
              {isApproximate && changes.files > 0 ? (
                <span data-tooltip="The files that its tool calls name. Open the history for the net change.">
                  about {counted(changes.files, 'file')}
                </span>
              ) : (
                <LineCounts counts={changes} />
              )}
            </span>
          )}
          <span className="minor run-cost" data-tooltip={ESTIMATE_NOTE}>
            {cost && formatCost(cost)}
          </span>
        </span>
        {state && (
          <span className={`clip run-state ${waitingFor ? 'waiting' : status}`} data-tooltip={state}>
            {state}
          </span>
        )}
        <FindingLine findings={findings} />
        <span className="run-line muted">
          <SourceIcon source={source} />
          <span className="clip run-project" data-tooltip={project ?? undefined}>
            {folder ?? NO_PROJECT}
          </span>
          <GitLine status={summary?.git} />
          <span className="clip fill" data-tooltip={lastLine ?? undefined}>
            {lastLine}
          </span>
          <span className="minor" data-tooltip={updatedAt === null ? undefined : formatTime(updatedAt)}>
            {ageOf(updatedAt, now)}
          </span>
        </span>
      </button>
    </li>
  )
})
