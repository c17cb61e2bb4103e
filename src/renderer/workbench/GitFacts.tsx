// The header's facts from git: the branch, the commits, and the files that are still uncommitted.
import '../git/git.css'
import { type ReactNode, useEffect } from 'react'
import { currentCommits, describeCommit } from '../../shared/commits.ts'
import { counted } from '../../shared/format.ts'
import { showCommit, useIsCounted } from '../changes/store.ts'
import { useGit, useGitStatus } from '../git/store.ts'
import { moveTo, useOpen } from '../history/store.ts'
import { useWrites } from '../restore/store.ts'
import { Button } from '../ui/controls.tsx'
import { anchorBelow, openMenu } from '../ui/Menu.tsx'
import { useCall } from '../ui/use-call.ts'
import { useReturns } from '../ui/use-returns.ts'

const MOST_LISTED = 15

function useFetchedGitStatus(): void {
  const { key, revision, loaded } = useOpen(({ info }) => info)
  const isCounted = useIsCounted()
  const { value = null, args } = useCall(
    'gitStatus',
    loaded === 1 ? [key, isCounted] : null,
    `${revision} ${useWrites()} ${useReturns()}`,
  )
  const answered = args?.[0] ?? null
  useEffect(() => useGit.setState({ key: answered, status: value }), [answered, value])
}

export function GitFacts(): ReactNode {
  useFetchedGitStatus()
  const status = useGitStatus()
  if (!status) return null
  const { branch } = status
  const uncommitted = status.uncommitted ?? []
  const commits = currentCommits(status.commits)
  const items = commits.slice(-MOST_LISTED).map((commit) => ({
    label: describeCommit(commit),
    run: () => moveTo({ moment: commit.node }).then(() => showCommit(commit)),
  }))
  const names = [...uncommitted.slice(0, MOST_LISTED), ...(uncommitted.length > MOST_LISTED ? ['…'] : [])]
  return (
    <>
      {branch !== null && (
        <span className="clip git-branch" data-tooltip={`It ended on the branch ${branch}`}>
          {branch}
        </span>
      )}
      {commits.length > 0 && (
        <span>
          <Button
            className="link"
            aria-haspopup="menu"
            onClick={({ currentTarget }) => openMenu(anchorBelow(currentTarget), [items])}
          >
            {counted(commits.length, 'commit')}
          </Button>
        </span>
      )}
      {uncommitted.length > 0 && (
        <span data-tooltip={names.join('\n')}>{counted(uncommitted.length, 'file')} uncommitted</span>
      )}
    </>
  )
}
