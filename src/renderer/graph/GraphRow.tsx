import { CornerDownRight, Equal, EqualNot, FilePen, Link2, TriangleAlert } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import type { Counts } from '../../shared/changes.ts'
import { durationOf, formatDuration, formatTime, shortHash } from '../../shared/format.ts'
import type { ReplayResult } from '../../shared/model.ts'
import type { Row } from '../../shared/views.ts'
import { LineCounts } from '../changes/LineCounts.tsx'
import type { Doing } from '../history/entry.ts'
import { Marks } from '../history/Marks.tsx'
import { BookmarkSign } from '../notes/BookmarkSign.tsx'
import { Sign } from '../ui/Sign.tsx'
import { CostLabel } from '../usage/CostLabel.tsx'
import { GutterTile } from './GutterTile.tsx'

interface Props {
  row: Row
  replay: ReplayResult | undefined
  counts: Counts | undefined
  isBase: boolean
  bookmark: string | undefined
  /** The message of a problem that names it. */
  damage: string | undefined
  doing: Doing
}

function SnapshotHash({ hash, twin }: { hash: string; twin: string | undefined }): ReactNode {
  const title = twin === undefined ? `Snapshot ${hash}` : `Go to ${twin}, which holds the same snapshot`
  return (
    <span className={`snapshot mono ${twin === undefined ? '' : 'has-twin'}`} title={title}>
      {twin !== undefined && <Link2 />}
      {shortHash(hash)}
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
  doing,
}: Props): ReactNode {
  const { node } = row
  const duration = durationOf(node)
  const isUnderWay = doing !== undefined && node.outcome === 'interrupted'
  const outcome = isUnderWay ? 'ok' : node.outcome
  // A version with none before it has nothing to be counted against.
  const isUncounted = node.kind === 'version' && node.parent === null
  return (
    <>
      <GutterTile row={row} outcome={outcome} />
      <span className={`label clip ${outcome}`}>{node.label}</span>
      <BookmarkSign text={bookmark} />
      {isUnderWay && <span className={`badge ${doing === 'waiting' ? 'warning' : 'name'}`}>{doing}</span>}
      {damage && <Sign icon={TriangleAlert} label="Damaged" title={damage} className="interrupted" />}
      <Marks node={node} />
      {isBase && <span className="badge name">compare from</span>}
      {node.children?.length ? (
        <span className="badge name child" title="Open the child agent (Enter)">
          <CornerDownRight /> {node.children.length > 1 ? `${node.children.length} agents` : 'agent'}
        </span>
      ) : null}
      <span className="fill" />
      {node.author && (
        <span className="minor clip author" title={`By ${node.author}`}>
          {node.author}
        </span>
      )}
      {replay === 'match' && <Sign icon={Equal} className="muted" label="Request matches its commit" />}
      {replay === 'differs' && <Sign icon={EqualNot} className="failed" label="Request differs from its commit" />}
      {counts && !isUncounted ? (
        <LineCounts counts={counts} isBrief />
      ) : (
        node.edits && node.kind !== 'version' && <Sign icon={FilePen} className="muted" label="Changed files" />
      )}
      {node.snapshot && <SnapshotHash hash={node.snapshot} twin={row.twin} />}
      <CostLabel spend={row.spend} />
      <span
        className="minor took"
        title={
          node.time === null
            ? undefined
            : `${duration === null ? 'At' : 'How long it took, from'} ${formatTime(node.time)}`
        }
      >
        {duration !== null
          ? formatDuration(duration)
          : node.time !== null && node.kind !== 'step'
            ? formatTime(node.time).slice(-8, -3)
            : ''}
      </span>
    </>
  )
})
