// A file's own history, and the step that wrote each of its lines.
import { type ReactNode, useState } from 'react'
import { formatTimeOfDay } from '../../shared/format.ts'
import type { Revision, Side } from '../../shared/views.ts'
import { NodeLink } from '../history/NodeLink.tsx'
import { moveTo, useOpen } from '../history/store.ts'
import { Button } from '../ui/controls.tsx'
import { keyed } from '../ui/keyed.ts'
import { Pending } from '../ui/notices.tsx'
import { useCall } from '../ui/use-call.ts'
import { Source } from './Source.tsx'

const LATEST_REVISIONS = 4

const labelOf = ({ node, authored }: Revision): string => (authored ? node.label : 'Already there')

function RevisionRow({ revision, number }: { revision: Revision; number: number }): ReactNode {
  const { node, prompt, authored } = revision
  return (
    <li>
      <span className="badge">{number}</span>
      <NodeLink node={node.id}>{labelOf(revision)}</NodeLink>
      <span className="minor">{authored ? prompt && 'asked by' : 'at'}</span>
      {authored ? (
        prompt && <NodeLink node={prompt.id}>{prompt.label}</NodeLink>
      ) : (
        <NodeLink node={node.id}>{node.label}</NodeLink>
      )}
      <span className="fill" />
      <span className="minor">{node.time !== null && formatTimeOfDay(node.time)}</span>
    </li>
  )
}

export function BlameView({
  node,
  side,
  path,
  text,
}: {
  node: string
  side: Side
  path: string
  text: string
}): ReactNode {
  const { key, revision: version } = useOpen(({ info }) => info)
  const answer = useCall('blame', [key, node, side, path], version)
  // The list of revisions stays while the cursor moves, but not when another file is shown.
  const { value: blame, error, isStale } = answer.args?.[3] === path ? answer : {}
  const [showsAll, setShowsAll] = useState(false)
  if (error !== undefined) return <Pending error={error} />
  const { revisions = [], lines = [] } = blame ?? {}
  const listed = keyed(revisions)
    .reverse()
    .slice(0, showsAll ? undefined : LATEST_REVISIONS)
  const revisionAt = (index: number): Revision | undefined => (isStale ? undefined : revisions[lines[index] ?? -1])

  function margin(index: number): ReactNode {
    const revision = revisionAt(index)
    const startsRun = revision && lines[index] !== lines[index - 1]
    return (
      <span
        className={`blame ${startsRun ? 'starts' : ''}`}
        data-tooltip={revision && [revision.node.label, revision.prompt?.label].filter(Boolean).join('\n')}
      >
        {startsRun && (
          <NodeLink
            node={revision.node.id}
          >{`${(lines[index] ?? 0) + 1} · ${(revision.authored && revision.prompt?.label) || labelOf(revision)}`}</NodeLink>
        )}
      </span>
    )
  }
  function goToLine(index: number): void {
    const revision = revisionAt(index)
    if (revision) void moveTo({ moment: revision.node.id })
  }

  return (
    <div className="blamed">
      <ol className="revisions" aria-label="History of this file">
        {listed.map(([index, revision]) => (
          <RevisionRow key={index} revision={revision} number={index + 1} />
        ))}
        {listed.length < revisions.length && (
          <li>
            <Button className="link" onClick={() => setShowsAll(true)}>
              Show {revisions.length - listed.length} earlier
            </Button>
          </li>
        )}
      </ol>
      <Source text={text} path={path} margin={margin} onLine={goToLine} />
    </div>
  )
}
