// What the library adds to a history's view of git: where its project is now, and the commits that were kept with it.
import { join } from 'node:path'
import type { GitSources } from '../files/git/project-git.ts'
import { isFolder, isNetworkPath } from '../io/files.ts'
import type { Host } from '../io/host.ts'
import { readLinks } from '../vault/commit-links.ts'
import { EXTRAS } from '../vault/copies/bundle.ts'
import type { ListedHistory } from './listed-history.ts'
import { readSettings } from './settings.ts'

/** Plain data, so that it can be sent to a worker thread. */
export interface GitSubject extends Pick<ListedHistory, 'key' | 'ref'> {
  copied?: { root: string; isForeign: boolean } | null
}

export function gitContextOf(
  { options }: { options: { home: string; host: Host } },
  { key, ref, copied }: GitSubject,
): GitSources {
  const { host, home } = options
  return {
    host,
    folderOf(root) {
      // A bundle comes from another machine, so a folder of the same name here is not its project.
      const own = copied?.isForeign ? null : root
      return own !== null && !isNetworkPath(own) && isFolder(own) ? own : (readSettings(home).folders?.[key] ?? own)
    },
    keptCommits: () => readLinks(copied?.isForeign ? join(copied.root, EXTRAS) : home, ref)?.commits ?? [],
  }
}
