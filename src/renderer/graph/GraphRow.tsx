import { CornerDownRight, Equal, EqualNot, FilePen, Link2, TriangleAlert } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import type { ChangeCounts } from '../../shared/changes.ts'
import { durationOf, formatDuration, formatTime, formatTimeOfDay, shortHash } from '../../shared/format.ts'
import type { ReplayResult } from '../../shared/model.ts'
import type { Row } from '../../shared/views.ts'
import { LineCounts } from '../changes/LineCounts.tsx'
import { StepMarks } from '../findings/marks.tsx'
import { canTryAgain } from '../fork/store.ts'
import { CommitMarks } from '../git/marks.tsx'
import type { StepActivity } from '../history/entry.ts'
import { Marks } from '../history/Marks.tsx'
import { BookmarkIcon } from '../notes/BookmarkIcon.tsx'
import { LabelledIcon } from '../ui/LabelledIcon.tsx'
import { CostLabel } from '../usage/CostLabel.tsx'
import { GutterTile } from './GutterTile.tsx'

interface Props {
  row: Row
  replay: ReplayResult | undefined
  counts: ChangeCounts | undefined
  isBase: boolean
  bookmark: string | undefined
  /** The message of a problem that refers to this node. */
  damage: string | undefined
  activity: StepActivity
  showsCost: boolean
  showsTime: boolean
}

function SnapshotHash({ hash, nextSameSnapshot }: { hash: string; nextSameSnapshot: string | undefined }): ReactNode {
  const title =
    nextSameSnapshot === undefined ? `Snapshot ${hash}` : `Go to ${nextSameSnapshot}, which has the same snapshot`
  return (
    <span className={`snapshot mono ${nextSameSnapshot === undefined ? '' : 'has-twin'}`} data-tooltip={title}>
      {nextSameSnapshot !== undefined && <Link2 />}
      {shortHash(hash)}
    </span>
  )
}

/** How long a step took. A row without a duration, such as a prompt, shows its time of day. */
function Duration({ node }: Pick<Row, 'node'>): ReactNode {
  const duration = durationOf(node)
  const time = node.time === null ? undefined : formatTime(node.time)
  return (
    <span
      className="minor took"
      data-tooltip={time && `${duration === null ? 'At' : 'How long it took, from'} ${time}`}
    >
      {duration !== null
        ? formatDuration(duration)
        : node.kind !== 'step' && node.time !== null && formatTimeOfDay(node.time)}
    </span>
  )
}

export const GraphRow = memo(function GraphRow({
  row,
  replay,
  counts,
  isBase,
  bookmark,
  damage,
  activity,
  showsCost,
  showsTime,
}: Props): ReactNode {
  const { node } = row
  const isInProgress = activity !== undefined && node.outcome === 'interrupted'
  const outcome = isInProgress ? 'ok' : node.outcome
  // A first version has no earlier version to be compared with, so it shows no line counts.
  const isUncounted = node.kind === 'version' && node.parent === null
  return (
    <>
      <GutterTile row={row} outcome={outcome} />
      <span className={`label clip ${outcome}`}>{node.label}</span>
      <BookmarkIcon text={bookmark} />
      {isInProgress && <span className={`badge ${activity === 'waiting' ? 'warning' : 'name'}`}>{activity}</span>}
      {damage && <LabelledIcon icon={TriangleAlert} label="Damaged" tooltip={damage} className="interrupted" />}
      <CommitMarks node={node.id} />
      <StepMarks node={node} />
      <Marks node={node} />
      {isBase && <span className="badge name">compare from</span>}
      {node.children?.length ? (
        <span className="badge name child" data-tooltip="Open the subagent (Enter)">
          <CornerDownRight /> {node.children.length > 1 ? `${node.children.length} subagents` : 'subagent'}
        </span>
      ) : null}
      <span className="fill" />
      {node.kind === 'prompt' && canTryAgain(node) && (
        <span
          className="badge name try-again row-button"
          data-tooltip="Try again from here, in a new folder (Y)"
          aria-hidden
        >
          Try again
        </span>
      )}
      {node.author && (
        <span className="minor clip author" data-tooltip={`By ${node.author}`}>
          {node.author}
        </span>
      )}
      {replay === 'match' && <LabelledIcon icon={Equal} className="muted" label="Request matches its commit" />}
      {replay === 'differs' && (
        <LabelledIcon icon={EqualNot} className="failed" label="Request differs from its commit" />
      )}
      {counts && !isUncounted ? (
        <LineCounts counts={counts} isBrief />
      ) : (
        node.edits && node.kind !== 'version' && <LabelledIcon icon={FilePen} className="muted" label="Changed files" />
      )}
      {node.snapshot && <SnapshotHash hash={node.snapshot} nextSameSnapshot={row.nextSameSnapshot} />}
      {showsCost && <CostLabel spend={row.spend} />}
      {showsTime && <Duration node={node} />}
    </>
  )
})
