// Finds the step that made a commit, by any abbreviation of its hash. Only histories that may have made it are opened.
import { Refusal } from '../../../shared/errors.ts'
import { shortHash } from '../../../shared/format.ts'
import type { Hit, LibraryEntry } from '../../../shared/library.ts'
import { localFolder } from '../../files/authors/on-disk.ts'
import { mayHaveRunAt } from '../../files/git/times.ts'
import type { Commit } from '../../storage/git/repository.ts'
import { Checkout } from '../../storage/git/worktree/checkout.ts'
import { allLinks } from '../../vault/commit-links.ts'
import { gitContextOf } from '../commit-context.ts'
import type { Library } from '../library.ts'
import { openWithFiles } from '../opening.ts'
import { readSettings } from '../settings.ts'

export interface CommitQuery {
  /** In lower case. */
  hash: string
  /** The keys of the histories whose text has the hash's first seven digits. */
  mentioning: ReadonlySet<string>
  /** The folder that the user is in, which may be a project that has moved. */
  workingFolder?: string
  signal?: AbortSignal
}

const ranAt = ({ startedAt, updatedAt }: LibraryEntry, { time, authorTime }: Commit): boolean =>
  [time, authorTime].some((each) => each !== null && mayHaveRunAt(each, startedAt, updatedAt))

export async function hitsInCommits(
  library: Library,
  entries: readonly LibraryEntry[],
  { hash, mentioning, workingFolder, signal }: CommitQuery,
): Promise<Hit[]> {
  const byRepository = new Map<string, Promise<Commit | null>>()
  const byFolder = new Map<string, Promise<Commit | null> | undefined>()
  function commitIn(folder: string): Promise<Commit | null> | undefined {
    if (byFolder.has(folder)) return byFolder.get(folder)
    const checkout = Checkout.around(folder)
    if (checkout && !byRepository.has(checkout.common)) byRepository.set(checkout.common, checkout.commit(hash))
    byFolder.set(folder, checkout ? byRepository.get(checkout.common) : undefined)
    return byFolder.get(folder)
  }
  const kept = allLinks(library.options.home).filter(({ commits }) =>
    commits.some((each) => each.hash.startsWith(hash)),
  )
  const chosenFolders = readSettings(library.options.home).folders
  const folders = new Map<string, string | null>()

  const hits: Hit[] = []
  for (const entry of entries) {
    if (signal?.aborted) break
    const listed = library.get(entry.key)
    // The history may have been deleted since the search began.
    if (!listed) continue
    const known = `${entry.project} ${listed.copied?.isForeign} ${chosenFolders?.[entry.key]}`
    if (!folders.has(known)) folders.set(known, gitContextOf(library, listed).folderOf(entry.project))
    const own = folders.get(known) ?? null
    const hasMoved = localFolder(own) === null && !(own !== null && (await commitIn(own)))
    const folder = hasMoved ? (workingFolder ?? own) : own
    const commit = folder === null ? null : await commitIn(folder)
    const isKept = listed.copied?.isForeign || kept.some(({ source, id }) => source === entry.source && id === entry.id)
    if (!isKept && !mentioning.has(entry.key) && !(commit && ranAt(entry, commit))) continue
    try {
      const { files, tree } = await openWithFiles(library, listed, { signal })
      const made = await (await files.git(commit ? folder : undefined)).commitNamed(hash)
      // A subagent's commit is found in the subagent's own history.
      if (!made || (made.subagent && entries.some(({ id }) => id === made.subagent))) continue
      const rewritten =
        made.hash.startsWith(hash) || hash.startsWith(made.hash) ? '' : `, rewritten as ${shortHash(hash)}`
      const { kind, time } = tree.node(made.node)
      hits.push({
        key: entry.key,
        node: made.node,
        kind,
        time,
        snippet: `Commit ${shortHash(made.hash)}${rewritten}: ${made.subject}`,
      })
    } catch (error) {
      // The search of its text reports a history that cannot be read.
      if (!(error instanceof Refusal)) throw error
    }
  }
  return hits
}
