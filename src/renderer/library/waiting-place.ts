import type { LibraryEntry } from '../../shared/library.ts'
import { shortPath } from '../shell/preferences.ts'

/** Where to go to answer a waiting agent, such as "~/shop, tmux pane %3 (pts/1)". Empty if neither is known. */
export function waitingPlace({ project, terminal }: LibraryEntry): string {
  return [project && shortPath(project), terminal].filter(Boolean).join(', ')
}
