// Where a project's checkpoints lie.
import { basename, join } from 'node:path'
import { type UnreadFormat, unreadFormatOf } from '../../../storage/git/formats.ts'
import { repositoryRefs } from '../../../storage/git/refs.ts'
import { locationOf } from '../layout.ts'

export const BRANCH = 'refs/heads/main'

/** The path of the shadow repository, relative to the tool's home. */
export const gitdirOf = (projectFolder: string): string => join('history', basename(projectFolder), '.git')

export function unreadFormatFor(transcript: string): UnreadFormat | null {
  const { home, folder } = locationOf(transcript)
  if (home === null || folder === null) return null
  const gitdir = gitdirOf(folder)
  return unreadFormatOf(
    join(home, gitdir),
    repositoryRefs(home, gitdir, (name) => name === BRANCH),
  )
}
