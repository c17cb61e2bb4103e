// The marks of commits, on a step's row, on the timeline and on a run's card.
import './git.css'
import { GitBranch, GitCommitHorizontal } from 'lucide-react'
import type { ReactNode } from 'react'
import { describeCommit, describeGit, type GitStatus, type RunCommit } from '../../shared/commits.ts'
import { shortHash } from '../../shared/format.ts'
import { useOpen } from '../history/store.ts'
import { useCall } from '../ui/use-call.ts'
import { useCommits } from './store.ts'

const MOST_ON_ROW = 2

function tooltipOf(commit: RunCommit): string {
  const where = [commit.branch && `on ${commit.branch}`, commit.subagent && 'by a subagent'].filter(Boolean).join(', ')
  return `Commit ${describeCommit(commit)}${where ? `\nMade ${where}` : ''}`
}

/** A click on a mark shows that commit's changes. The row handles it, by the mark's `data-commit`. */
export function CommitMarks({ node }: { node: string }): ReactNode {
  const commits = useCommits().filter((commit) => commit.node === node)
  const earlier = commits.slice(0, -MOST_ON_ROW)
  return (
    <>
      {earlier.length > 0 && (
        <span className="badge" data-tooltip={earlier.map(describeCommit).join('\n')}>
          {earlier.length} more
        </span>
      )}
      {commits.slice(-MOST_ON_ROW).map((commit) => (
        <span
          key={commit.hash}
          className={`badge commit ${commit.amendedBy ? 'amended' : ''}`}
          data-commit={commit.hash}
          data-tooltip={tooltipOf(commit)}
        >
          <GitCommitHorizontal role="img" aria-label="Commit" />
          <span className="mono">{shortHash(commit.hash)}</span>
        </span>
      ))}
    </>
  )
}

export function TimelineCommits({ fractionOf, width }: { fractionOf(x: number): number; width: number }): ReactNode {
  const { key, revision } = useOpen(({ info }) => info)
  const leaf = useOpen(({ cursor }) => cursor?.leaf)
  const count = useCommits().length
  const { value: places = [], args } = useCall(
    'commitPlaces',
    count > 0 && leaf ? [key, leaf] : null,
    `${revision} ${count}`,
  )
  const shown = count > 0 && args?.[0] === key ? places.filter(({ x }) => fractionOf(x) >= 0 && fractionOf(x) <= 1) : []
  const byPixel = new Map(shown.map(({ x, hash }) => [Math.round(fractionOf(x) * width), hash]))
  return Array.from(byPixel, ([left, hash]) => <span key={hash} className="commit-mark" style={{ left }} />)
}

/** The commits of a step, as a line of the timeline's hover card. */
export function CommitLines({ node }: { node: string }): ReactNode {
  return useCommits()
    .filter((commit) => commit.node === node)
    .slice(-MOST_ON_ROW)
    .map((commit) => (
      <div key={commit.hash} className="clip">
        ◆ {describeCommit(commit)}
      </div>
    ))
}

export function GitLine({ status }: { status: GitStatus | null | undefined }): ReactNode {
  const parts = status ? describeGit(status) : []
  if (parts.length === 0) return null
  return (
    <span className="git-line" data-tooltip={parts.join(' · ')}>
      <GitBranch aria-hidden />
      <span className="clip">{parts.join(' · ')}</span>
    </span>
  )
}
