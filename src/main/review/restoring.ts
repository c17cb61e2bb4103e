// From a moment or a change of a history to a plan, for the window and the commands alike.

import { resolve } from 'node:path'
import type { RevertTarget } from '../../shared/changes.ts'
import { Refusal } from '../../shared/errors.ts'
import type { ConflictChoice, RestorePlan } from '../../shared/restore.ts'
import type { Side } from '../../shared/views.ts'
import type { CallBlindSpot } from '../files/authors/blind-spots.ts'
import type { FileHistory, Point } from '../files/file-history.ts'
import type { Snapshot, SnapshotFile } from '../files/snapshot.ts'
import { resumeCommand } from '../history/resume.ts'
import { quoted, quotedNode } from '../history/wording.ts'
import { mapPaced } from '../io/pacing.ts'
import { isExample } from '../library/example.ts'
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'
import { defaultStores } from '../library/places.ts'
import { type PreparedRestore, type RestoreRequest, type Restorer, whyFolderIsNeeded } from '../restore/index.ts'
import { changeSetOf, groupBlindSpots, namedPairs } from './changes/change-set.ts'
import { revertingOf } from './changes/reverting.ts'
import { changedUnseen, withBlindSpotWarnings } from './changes/unrecorded.ts'
import { changesAt } from './files/at-node.ts'
import { isNamedBy, namedFiles, pickedAmong, unknownAmong } from './files/naming.ts'
import { isHarness } from './files/pair-notes.ts'
import { requireContent, snapshotAt, snapshotFor } from './files/snapshots.ts'
import { committedReverts } from './git/as-committed.ts'
import { gitWarnings, type RevertedChange } from './git/plan-warnings.ts'

const RUNNING_WARNING = 'This history is still running. The agent may overwrite what you restore, or be misled by it.'

/** Null where the history's files can go back into its recorded project folder. */
export function whyNotInPlace(history: ListedHistory, root: string | null): string | null {
  if (isExample(history)) return 'This history is an example, so it has no project folder on this computer.'
  if (history.copied?.isForeign)
    return 'This history came in a bundle, so its files can only be written to a folder that you choose.'
  return whyFolderIsNeeded(root)
}

export interface RestoreChoice {
  moment: string
  side?: Side
  /** None means the whole snapshot. */
  files: readonly string[]
  /** Instead of `files`, restore the files that the node changed, if it changed any. */
  onlyChanged?: boolean
  /** Null restores in place. */
  folder: string | null
}

export interface Restoring extends PreparedRestore {
  /** The paths in the plan that are the tool's own bookkeeping. */
  harness?: ReadonlySet<string>
  /** Commands worth running afterwards. */
  followUp?(changed: readonly string[]): string[]
}

/** A prompt changes no file, so its files are those from before its turn. A version is the state after its edit. */
function sideWord(fileHistory: FileHistory, moment: string, side: Side | undefined): Side | 'at' {
  const { kind } = fileHistory.tree.node(moment)
  if (kind === 'version' && side !== 'before') return 'at'
  return side ?? (kind === 'prompt' ? 'before' : fileHistory.usualSide)
}

/** An alias in the middle of a step of several calls stands for only some of them. */
function momentName(fileHistory: FileHistory, moment: string): string {
  const node = fileHistory.tree.node(moment)
  const isPart = fileHistory.tree.resolve(moment) !== node.id && (node.tools?.length ?? 0) > 1
  return `${isPart ? 'a part of ' : ''}${quotedNode(node)}`
}

/** The files and folders of every store that is open or in its default place. */
export async function storePaths(library: Library): Promise<string[]> {
  const stores = [...library.stores(), ...(await defaultStores(library.options.host))]
  return [...stores.flatMap(({ data }) => data), library.vault.folder]
}

interface Planning extends Pick<RestoreRequest, 'files' | 'picked' | 'inHistory' | 'choices'> {
  /** Given the history's title in quotes. */
  title(history: string): string
  unknown: RestorePlan['unknown']
  blindSpots: CallBlindSpot[]
  /** The moment that is restored, or the end of the change that is reverted. */
  point: Point
  reverted?: RevertedChange
}

async function prepare(
  library: Library,
  restorer: Restorer,
  history: ListedHistory,
  fileHistory: FileHistory,
  folder: string | null,
  plan: () => Promise<Planning>,
): Promise<Restoring> {
  const { title, unknown, blindSpots, point, reverted, ...request } = await plan()
  const inPlace = folder === null
  const root = folder === null ? fileHistory.root : resolve(folder)
  const whyNot = inPlace ? whyNotInPlace(history, root) : null
  if (whyNot !== null || root === null) throw new Refusal(whyNot ?? 'Choose a folder.')

  const [entry] = library.entries([history])
  const prepared = await restorer.prepare({
    ...request,
    title: title(quoted(entry?.title ?? history.ref.id)),
    root,
    inPlace,
    stores: await storePaths(library),
    refuseTarget: (current) => fileHistory.refuseTarget(current),
  })
  const { plan: shown } = prepared
  // Git's version is of no use where the disk has it already, and what the file held before is then still unknown.
  const isUnknown = new Set(unknown.map(({ path }) => path))
  shown.files = shown.files.filter(
    ({ path, action, refusal }) =>
      !isUnknown.has(path) || (action !== 'unchanged' && refusal === null) || request.picked.has(path),
  )
  const isOffered = new Set(shown.files.flatMap(({ path, action }) => (action === 'unchanged' ? [] : path)))
  shown.unknown = unknown.flatMap(({ path, reason }) => (isOffered.has(path) ? [] : { path, reason }))
  shown.warnings.push(...(await gitWarnings(fileHistory, shown, point, reverted)))
  prepared.plan.blindSpots = groupBlindSpots(blindSpots)
  const isItsProject = fileHistory.root !== null && resolve(fileHistory.root) === root
  if (isItsProject && entry?.status === 'running') prepared.plan.warnings.unshift(RUNNING_WARNING)
  return {
    ...prepared,
    harness: new Set(request.files.filter(({ harness }) => harness).map(({ path }) => path)),
    followUp: (changed) =>
      changed.flatMap((target) => {
        const argv = fileHistory.followUp(target)
        return (argv && resumeCommand({ cwd: null, argv })) ?? []
      }),
  }
}

/** A whole snapshot lists no file that does not exist. One that the node adds or deletes can be named all the same. */
async function withNamedAbsent(
  fileHistory: FileHistory,
  snapshot: Snapshot,
  { moment, side }: RestoreChoice,
  files: readonly string[],
): Promise<Snapshot> {
  const { root, usualSide } = fileHistory
  const missing = snapshot.whole
    ? files.filter((name) => !snapshot.files.some(({ path }) => isNamedBy(root, name)(path)))
    : []
  if (missing.length === 0) return snapshot
  const other = await snapshotAt(fileHistory, moment, (side ?? usualSide) === 'before' ? 'after' : 'before')
  const named = other?.files.filter(({ path }) => missing.some((name) => isNamedBy(root, name)(path))) ?? []
  return {
    ...snapshot,
    files: [...snapshot.files, ...named.map((file): SnapshotFile => ({ ...file, kind: 'absent', mode: null }))],
  }
}

/** Marks a file that only others changed, so that a restore in place does not select it. */
async function withAuthor(fileHistory: FileHistory, file: SnapshotFile): Promise<SnapshotFile> {
  return file.isUntouched || (await fileHistory.wasChangedByAgent(file.path)) ? file : { ...file, isUntouched: true }
}

export function planRestore(
  library: Library,
  restorer: Restorer,
  history: ListedHistory,
  fileHistory: FileHistory,
  choice: RestoreChoice,
): Promise<Restoring> {
  const { moment, side, files: names } = choice
  requireContent(fileHistory)
  return prepare(library, restorer, history, fileHistory, choice.folder, async () => {
    const changed = choice.onlyChanged ? (await changesAt(fileHistory, moment)).filter((pair) => !isHarness(pair)) : []
    const paths = new Set(changed.map(({ path }) => path))
    const wanted = [...names, ...paths]
    const snapshot = await withNamedAbsent(
      fileHistory,
      await snapshotFor(fileHistory, moment, side, wanted),
      choice,
      wanted,
    )
    const picked = [...new Set(names.flatMap((name) => namedFiles(snapshot, fileHistory.root, name)))]
    const others = snapshot.files.filter(({ path }) => paths.size === 0 || paths.has(path))
    const files = picked.length > 0 ? picked : others.toSorted((a, b) => a.path.localeCompare(b.path))
    const inPlace = choice.folder === null
    // In place, the calls since that moment are to be taken back. A new folder lacks what the earlier ones made.
    const point = [fileHistory.tree.resolve(moment), side ?? fileHistory.usualSide] as const
    const span: [Point, Point] = inPlace ? [point, 'end'] : ['start', point]
    return {
      blindSpots: wanted.length > 0 ? [] : await fileHistory.blindSpots(...span),
      title: (title) => `${title} ${sideWord(fileHistory, moment, side)} ${momentName(fileHistory, moment)}`,
      files: inPlace ? await mapPaced(files, (file) => withAuthor(fileHistory, file)) : files,
      point,
      picked: pickedAmong(picked, fileHistory.root, names),
      inHistory: (path, bytes) => fileHistory.holds(path, bytes),
      unknown: unknownAmong(snapshot, fileHistory.root, wanted),
    }
  })
}

/** A choice can name a file or a folder. Returns it once for each file of the plan that it names. */
function withPlanPaths(
  choice: ConflictChoice,
  files: readonly { path: string }[],
  root: string | null,
): ConflictChoice[] {
  if (choice.path === undefined) return [choice]
  const isNamed = isNamedBy(root, choice.path)
  const named = files.filter(({ path }) => isNamed(path))
  if (named.length === 0) throw new Refusal(`${choice.path} is not in the plan, so it has no conflict to resolve.`)
  return named.map(({ path }) => ({ ...choice, path }))
}

export function planRevert(
  library: Library,
  restorer: Restorer,
  history: ListedHistory,
  fileHistory: FileHistory,
  { scope, files: names, part, choices = [], folder }: RevertTarget & { folder: string | null },
): Promise<Restoring> {
  return prepare(library, restorer, history, fileHistory, folder, async () => {
    await fileHistory.recordOpenCall()
    const set = await changeSetOf(fileHistory, scope)
    const { root } = fileHistory
    const { from: start, to: point } = await fileHistory.span(scope)
    const listed = new Set(set.pairs.flatMap(({ path, from }) => [path, from ?? path]))
    const unlisted = names.filter((name) => !listed.values().some(isNamedBy(root, name)))
    const unseen =
      names.length === 0 || unlisted.length > 0 ? await changedUnseen(fileHistory, set.blindSpots, listed) : []
    const isUnseen = (name: string): boolean =>
      unlisted.includes(name) && unseen.some(({ path }) => isNamedBy(root, name)(path))
    const named = names.filter((name) => !isUnseen(name)).flatMap((name) => namedPairs(set, root, name))
    const pairs = names.length > 0 ? [...new Set(named)] : set.pairs
    const blindSpots = names.length > 0 ? [] : set.blindSpots
    if (names.length + pairs.length + blindSpots.length === 0)
      throw new Refusal(`No file is known to have been changed by ${set.title}.`)
    if (part !== undefined && (names.length !== 1 || pairs.length !== 1))
      throw new Refusal('To revert a hunk, name exactly one file.')
    const { files, unknown } = await revertingOf(pairs, part)
    unknown.push(
      ...unseen.filter(({ path }) => names.length === 0 || unlisted.some((name) => isNamedBy(root, name)(path))),
    )
    if (part === undefined) files.push(...(await committedReverts(fileHistory, start, unknown, pairs)))
    if (files.length + blindSpots.length === 0)
      throw new Refusal(unknown.map(({ path, reason }) => `${path} cannot be reverted. ${reason}`).join('\n'))
    const what = part === undefined ? set.title : `hunk ${part + 1} of ${pairs[0]?.path} in ${set.title}`
    return {
      title: (title) => `${title} without ${what}`,
      files: withBlindSpotWarnings(files, set, fileHistory),
      picked: pickedAmong(files, root, names),
      point,
      reverted: { start, pairs },
      unknown,
      blindSpots,
      choices: choices.flatMap((choice) => withPlanPaths(choice, files, fileHistory.root)),
    }
  })
}
