// Opens a history's ProjectGit on demand. Its code is imported late, since it needs the shell parser.
import type { GitContext, ProjectGit } from './project-git.ts'

/** `root` is the project's folder as the history recorded it. */
export function gitOpener(context: GitContext, root: string | null): (folder?: string | null) => Promise<ProjectGit> {
  const opened = new Map<string | null, ProjectGit>()
  return async (chosen) => {
    const { ProjectGit } = await import('./project-git.ts')
    const folder = context.sources ? (chosen ?? context.sources.folderOf(root)) : null
    const known = opened.get(folder)
    const git = known?.isCurrent ? known : new ProjectGit(context, folder)
    opened.set(folder, git)
    return git
  }
}
