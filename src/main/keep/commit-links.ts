// Stores the commits of the histories that are kept or bundled, since a reflog expires and a repository can be deleted.
import { join } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import { mayHaveRunAt } from '../files/git/times.ts'
import { gitContextOf } from '../library/commit-context.ts'
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'
import { openWithFiles } from '../library/opening.ts'
import { Checkout } from '../storage/git/worktree/checkout.ts'
import { isNewCommit } from '../storage/git/worktree/reflog.ts'
import { type CommitLinks, linksRoute, linksText, readLinks, writeLinks } from '../vault/commit-links.ts'
import { EXTRAS } from '../vault/copies/bundle.ts'
import type { FileToCopy } from './gathering.ts'

/** When the commits in the reflogs of the repository around `folder` were made. */
function commitTimesIn(folder: string | null): number[] {
  const checkout = folder === null ? null : Checkout.around(folder)
  const entries = checkout ? [checkout.moves, ...checkout.otherReflogs(0).map(({ entries }) => entries)].flat() : []
  return entries.filter(isNewCommit).map(({ time }) => time)
}

/** Opens only a history during which a commit was made. Its text alone gives the commits of any other. */
async function* currentLinks(
  library: Library,
  histories: readonly ListedHistory[],
  isStored: (listed: ListedHistory) => boolean,
): AsyncGenerator<CommitLinks> {
  const byFolder = new Map<string | null, number[]>()
  for (const listed of histories.filter(({ copied }) => !copied?.isForeign)) {
    const { project = null, startedAt, updatedAt } = listed.summarized?.summary ?? {}
    const folder = gitContextOf(library, listed).folderOf(project)
    const times = byFolder.get(folder) ?? commitTimesIn(folder)
    byFolder.set(folder, times)
    if (!times.some((time) => mayHaveRunAt(time, startedAt, updatedAt)) || isStored(listed)) continue
    const { source, id, stamp } = listed.ref
    try {
      const { files } = await openWithFiles(library, listed)
      yield { source, id, stamp, commits: await (await files.git()).commits() }
    } catch (error) {
      // A history that cannot be read is still kept, byte for byte.
      if (!(error instanceof Refusal)) throw error
    }
  }
}

export async function keepCommitLinks(
  library: Library,
  histories: readonly ListedHistory[],
  isForgotten: (listed: ListedHistory) => boolean,
  signal?: AbortSignal,
): Promise<void> {
  const { home } = library.options
  const isStored = ({ ref }: ListedHistory): boolean => readLinks(home, ref)?.stamp === ref.stamp
  for await (const links of currentLinks(library, histories, isStored)) {
    signal?.throwIfAborted()
    const listed = histories.find(({ ref }) => ref.source === links.source && ref.id === links.id) as ListedHistory
    await library.vault.withSharedLock(async () => isForgotten(listed) || writeLinks(home, links))
  }
}

export async function commitLinksToBundle(library: Library, family: readonly ListedHistory[]): Promise<FileToCopy[]> {
  const current = await Array.fromAsync(currentLinks(library, family, () => false))
  return family.flatMap((listed) => {
    const { source, id } = listed.ref
    const commits = current.find((links) => links.id === id)?.commits ?? gitContextOf(library, listed).keptCommits()
    const make = (): Buffer => Buffer.from(linksText({ source, id, stamp: '', commits }))
    return commits.length > 0 ? { path: join('/', EXTRAS, linksRoute(listed.ref)), make, mtime: Date.now() } : []
  })
}
