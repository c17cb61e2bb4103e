// The files at the end of a new attempt, against those at the end of the first.
import { countLines, type FileDiff } from '../../shared/diff.ts'
import { Refusal } from '../../shared/errors.ts'
import type { AttemptComparison, AttemptDifference } from '../../shared/fork.ts'
import { nearest } from '../../shared/nesting.ts'
import type { FileHistory, Point } from '../files/file-history.ts'
import { type FilePair, pairUp } from '../files/pairs.ts'
import { mapPaced } from '../io/pacing.ts'
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'
import { openWithFiles } from '../library/opening.ts'
import { diffOfPair } from '../review/files/content.ts'
import { ProjectStates } from '../review/project-state/project-states.ts'

const GONE = 'The folder of one attempt no longer exists, and its history does not record this file.'

export interface ComparedAttempts extends AttemptComparison {
  diff(path: string, ignoreSizeLimit: boolean): Promise<FileDiff>
}

/** The first attempt is the branch that went on from the fork's node, even if that was rewound later. */
function endOfFirst({ tree }: FileHistory, node: string): Point {
  return tree.node(node).abandoned ? [tree.at(tree.leafBelow(tree.rowOf(node))).id, 'after'] : 'end'
}

async function differenceOf(pair: FilePair): Promise<AttemptDifference> {
  const diff = await diffOfPair(pair, false)
  const counts = diff.type === 'text' ? countLines(diff.lines) : { added: null, removed: null }
  return { path: pair.path, change: pair.change ?? 'modified', ...counts }
}

/** `movedTo` gives the folder that the user chose for a history whose project has moved. */
export async function compareAttempts(
  library: Library,
  listed: ListedHistory,
  history: FileHistory,
  movedTo: (origin: ListedHistory, root: string | null) => string | null = () => null,
): Promise<ComparedAttempts> {
  const [entry] = library.entries([listed])
  if (!entry?.attemptOf) throw new Refusal('This history did not run in the folder of a fork.')
  const { source, id, node } = entry.attemptOf
  const candidates = library.all().filter(({ ref }) => ref.source === source && ref.id === id)
  await library.summarize(candidates)
  const origin = library.get(nearest(library.entries(candidates), entry, source)?.key ?? '')
  if (!origin) throw new Refusal(`The first attempt, ${id}, is no longer there.`)

  const { files } = await openWithFiles(library, origin)
  const firstStates = await ProjectStates.open(library, origin, files, movedTo(origin, files.root))
  const newStates = await ProjectStates.open(library, listed, history, null)
  const first = await firstStates.at(endOfFirst(files, node))
  const second = await newStates.at('end')
  const isIgnored = (path: string): boolean =>
    [firstStates, newStates].some(({ disk }) => disk?.isIgnored(path) || disk?.isDependency(path))
  const uncertain = [...first.uncertain, ...second.uncertain].filter(({ kind }) => kind === 'unknown')
  const unknown = new Map(uncertain.filter(({ path }) => !isIgnored(path)).map(({ path, reason }) => [path, reason]))
  // Once a folder is gone, a file that its history does not name may have been there or not.
  const all = await pairUp(
    { files: first.files, whole: firstStates.disk !== null },
    { files: second.files, whole: newStates.disk !== null },
  )
  if (!firstStates.disk || !newStates.disk) {
    const changed = [...(await files.compare([node, 'before'], 'end')), ...(await history.compare('start', 'end'))]
    const named = new Set(changed.filter(({ change }) => change).map(({ path }) => path))
    for (const pair of all) if (pair.unknown && named.has(pair.path)) unknown.set(pair.path, GONE)
  }
  const pairs = all.filter((pair) => pair.change && !pair.unknown && !unknown.has(pair.path) && !isIgnored(pair.path))
  return {
    files: await mapPaced(pairs, differenceOf),
    unknown: Array.from(unknown, ([path, reason]) => ({ path, reason })),
    async diff(path, ignoreSizeLimit) {
      const pair = pairs.find((each) => each.path === path)
      return pair ? diffOfPair(pair, ignoreSizeLimit) : { type: 'unavailable', reason: `${path} is the same in both.` }
    },
  }
}
