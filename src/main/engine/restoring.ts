// From a moment of a history to a restore plan, for the window and the commands alike.
import { resolve } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import type { Side } from '../../shared/views.ts'
import type { SnapshotFile } from '../history/files/snapshot.ts'
import { oneLine } from '../history/labels.ts'
import type { Library, ListedHistory } from '../library/library.ts'
import { defaultStores } from '../library/places.ts'
import { type PreparedRestore, type Restorer, whyFolderIsNeeded } from '../restore/index.ts'
import { namedFiles, unknownAmong } from './files/naming.ts'
import { mayChangeFiles, snapshotAt, snapshotFor, snapshotsOf } from './files/snapshots.ts'
import { resumeCommand } from './history/resume.ts'
import type { Tree } from './history/tree.ts'

const RUNNING_WARNING = 'This history is still running. The agent may overwrite what you restore, or be misled by it.'
const TITLE_PART_LENGTH = 60

const quoted = (text: string): string => `“${oneLine(text, TITLE_PART_LENGTH)}”`

export interface RestoreChoice {
  moment: string
  side?: Side
  /** None means the whole snapshot. */
  files: readonly string[]
  /** Null restores in place. */
  folder: string | null
}

export interface Restoring extends PreparedRestore {
  /** The paths in the plan that are the tool's own bookkeeping. */
  harness?: ReadonlySet<string>
  /** Commands worth running afterwards. */
  followUp?(changed: readonly string[]): string[]
}

/** Whether some moment of the history has these bytes at this path. The history is walked on the first question. */
function contentFinder(tree: Tree): (path: string, bytes: Buffer) => Promise<boolean> {
  async function collect(): Promise<Map<string, Map<string, SnapshotFile>>> {
    const versions = new Map<string, Map<string, SnapshotFile>>()
    for (const node of tree.nodes.filter((each) => mayChangeFiles(tree, each))) {
      for (const side of node.edits ? (['before', 'after'] as const) : (['after'] as const)) {
        for (const file of (await snapshotAt(tree, node.id, side).catch(() => null))?.files ?? []) {
          versions.set(file.path, (versions.get(file.path) ?? new Map()).set(file.version, file))
        }
      }
    }
    return versions
  }
  let collected: ReturnType<typeof collect> | undefined
  return async (path, bytes) => {
    collected ??= collect()
    // Newest first: the disk usually holds the last state.
    for (const file of [...((await collected).get(path)?.values() ?? [])].reverse()) {
      if ((await file.read().catch(() => null))?.equals(bytes)) return true
    }
    return false
  }
}

/** A prompt changes no file, so its files are those from before its turn. A version is a state, with no sides to it. */
function usualWord(tree: Tree, moment: string): Side | 'at' {
  const { kind } = tree.node(moment)
  return kind === 'version' ? 'at' : kind === 'prompt' ? 'before' : snapshotsOf(tree).usualSide
}

/** An alias in the middle of a step of several calls stands for only some of them. */
function momentName(tree: Tree, moment: string): string {
  const { id, label, tools } = tree.node(moment)
  const isPart = tree.resolve(moment) !== id && (tools?.length ?? 0) > 1
  return `${isPart ? 'a part of ' : ''}${quoted(label)}`
}

/** The files and folders of every store that is open or in its default place. */
export async function storePaths(library: Library): Promise<string[]> {
  return [...library.stores(), ...(await defaultStores(library.options.host))].flatMap(({ data }) => data)
}

export async function planRestore(
  library: Library,
  restorer: Restorer,
  history: ListedHistory,
  tree: Tree,
  choice: RestoreChoice,
): Promise<Restoring> {
  const snapshots = snapshotsOf(tree)
  const snapshot = await snapshotFor(tree, choice.moment, choice.side, choice.files)
  const inPlace = choice.folder === null
  const root = choice.folder === null ? snapshots.root : resolve(choice.folder)
  const whyNot = inPlace ? whyFolderIsNeeded(root) : null
  if (whyNot !== null || root === null) throw new Refusal(whyNot ?? 'Choose a folder.')

  const picked = [...new Set(choice.files.flatMap((name) => namedFiles(snapshot, snapshots.root, name)))]
  const [entry] = library.entries([history])
  const prepared = await restorer.prepare({
    title: `${quoted(entry?.title ?? history.ref.id)} ${choice.side ?? usualWord(tree, choice.moment)} ${momentName(tree, choice.moment)}`,
    files: picked.length > 0 ? picked : snapshot.files.toSorted((a, b) => a.path.localeCompare(b.path)),
    root,
    inPlace,
    picked: new Set(picked.map(({ path }) => path)),
    stores: await storePaths(library),
    inHistory: snapshots.holds ?? contentFinder(tree),
    refuseTarget: snapshots.refuseTarget?.bind(snapshots),
  })
  prepared.plan.unknown = unknownAmong(snapshot, snapshots.root, choice.files).map(({ path, reason }) => ({
    path,
    reason,
  }))
  const isItsProject = snapshots.root !== null && resolve(snapshots.root) === root
  if (isItsProject && entry?.status === 'running') prepared.plan.warnings.unshift(RUNNING_WARNING)
  return {
    ...prepared,
    harness: new Set(snapshot.files.filter(({ harness }) => harness).map(({ path }) => path)),
    followUp: (changed) =>
      changed.flatMap((target) => {
        const argv = snapshots.followUp?.(target)
        return (argv && resumeCommand({ cwd: null, argv })) ?? []
      }),
  }
}
