// What git knows of the open history. The header fetches it, and the other views read it from here.
import { create } from 'zustand'
import type { GitStatus, RunCommit } from '../../shared/commits.ts'
import { useOpen } from '../history/store.ts'

const NO_COMMITS: RunCommit[] = []

export const useGit = create<{ key: string | null; status: GitStatus | null }>(() => ({ key: null, status: null }))

export function useGitStatus(): GitStatus | null {
  const key = useOpen(({ info }) => info.key)
  return useGit((git) => (git.key === key ? git.status : null))
}

export const useCommits = (): RunCommit[] => useGitStatus()?.commits ?? NO_COMMITS
