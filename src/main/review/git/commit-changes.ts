// What one commit of a run changed, with the author of each file. A commit can hold work that was not the agent's.
import type { RunCommit } from '../../../shared/commits.ts'
import { Refusal } from '../../../shared/errors.ts'
import { shortHash } from '../../../shared/format.ts'
import type { AuthoredPair, WorkChanges } from '../../files/authors/authors.ts'
import type { ChangePart } from '../../files/authors/parts.ts'
import type { FileHistory, Point } from '../../files/file-history.ts'
import type { CommittedFiles } from '../../files/git/committed-files.ts'
import { type FilePair, pairOfStates } from '../../files/pairs.ts'
import { absentFile, type FileState } from '../../files/states.ts'
import { decode } from '../../files/text-form.ts'
import { quoted } from '../../history/wording.ts'
import { bytesOf } from '../files/content.ts'

const NOT_STORED = 'Git does not hold its own bytes, as with LFS or a submodule.'
const MAY_HOLD_OTHERS = 'The agent changed it, but the commit may also hold work that was not the agent’s.'
const NOT_CHANGED = 'No call of the agent is known to have changed it, so it may have been someone’s uncommitted work.'

async function stateIn(files: CommittedFiles, commit: string | null, path: string): Promise<FileState> {
  const entry = commit === null ? undefined : await files.entry(commit, path)
  if (commit === null || entry === undefined || entry?.kind === 'tree') return absentFile(path, true)
  return (
    (await files.file(commit, path)) ?? { path, reason: NOT_STORED, exists: true, version: entry?.oid, lastChange: 0 }
  )
}

/** Git may have changed the line endings, so the texts are compared. */
async function isSameChange(a: FilePair, b: FilePair | undefined): Promise<boolean> {
  if (!b || a.unknown || b.unknown) return false
  for (const side of ['before', 'after'] as const) {
    const [left, right] = await Promise.all([a, b].map((pair) => bytesOf(pair[side]).catch(() => undefined)))
    if (left && right ? decode(left).text !== decode(right).text : left !== right) return false
  }
  return true
}

function startOfWork(commits: readonly RunCommit[], commit: RunCommit): Point {
  const earlier = commits.slice(0, commits.indexOf(commit))
  const previous = earlier.findLast(({ node, amendedBy }) => node !== commit.node && amendedBy === undefined)
  return previous ? [previous.node, 'after'] : 'start'
}

/** Without the commit's objects, this is the work since the run's previous commit, and the title says so. */
export async function changesOfCommit(
  history: FileHistory,
  hash: string,
): Promise<WorkChanges & { title: string; isCommit?: boolean }> {
  const git = await history.git()
  const commits = await git.commits()
  const commit = commits.find((each) => each.hash.startsWith(hash) || hash.startsWith(each.hash))
  if (!commit) throw new Refusal(`The history made no commit ${hash}.`)
  const name = `the commit ${shortHash(commit.hash)} ${quoted(commit.subject)}`
  const start = startOfWork(commits, commit)
  const end = [commit.node, 'after'] as const
  const recent = await history.changes(start, end)
  const { files } = git
  const object = await files?.checkout.commit(commit.hash)
  const paths = object && (await files?.changedBy(object))
  if (!files || !object || !paths) return { ...recent, title: `the steps that led to ${name}` }

  const byPath = ({ files: pairs }: WorkChanges): Map<string, AuthoredPair> =>
    new Map(pairs.map((pair) => [pair.path, pair]))
  const spans = [byPath(recent), ...(start === 'start' ? [] : [byPath(await history.changes('start', end))])]
  async function authored(pair: FilePair): Promise<AuthoredPair> {
    const works = spans.flatMap((span) => span.get(pair.path) ?? [])
    for (const work of works) if (await isSameChange(pair, work)) return work
    const parts = works.flatMap((work) => work.parts)
    const isOnlyInCommit = !parts.some(({ author }) => author === 'agent')
    const reason = isOnlyInCommit ? NOT_CHANGED : MAY_HOLD_OTHERS
    const part: ChangePart = { ...pair, author: 'unclear', reason, isReverted: false }
    return { ...pair, parts: [part], isOnlyInCommit }
  }
  const pairs: AuthoredPair[] = []
  for (const path of paths) {
    const pair = await pairOfStates(
      path,
      await stateIn(files, object.parent, path),
      await stateIn(files, object.oid, path),
    )
    pairs.push(await authored({ ...pair, change: pair.change ?? 'modified' }))
  }
  return { title: name, files: pairs, blindSpots: [], isCommit: true }
}
