// Finds the calls whose effects on files are not fully known, so that a list of changes can say what it may lack.

import { BLIND_SPOT_REASONS, type BlindSpot } from '../../../shared/blind-spots.ts'
import { pathKey, selfAndFolders, shownPath } from '../../history/paths.ts'
import type { EventIndex } from '../event-index.ts'
import { type Dated, type PossibleWrite, RISK } from '../events.ts'
import { mayReach } from '../reach.ts'
import type { DatedTree } from '../trees/series.ts'
import { entryAt } from '../trees/store.ts'
import { isWholeProject, namesFile } from './attribution.ts'
import { outsideOf, pathsLost, routeIn } from './snapshot-evidence.ts'
import { type WritingCall, writesTo } from './writing-calls.ts'

const TEMPORARY = /^(\/private)?\/(tmp|var\/tmp|var\/folders|dev)(\/|$)|\/AppData\/Local\/Temp(\/|$)/i

export interface CallBlindSpot extends Omit<BlindSpot, 'nodes'> {
  /** How the call could have changed this file of the project unseen: by naming its folder, by a glob, or as any file. */
  mayHide(name: string): 'folder' | 'glob' | 'any' | undefined
  startedAt: number | undefined
  /** The call is meant to rewrite the project's files, as a formatter is. */
  isRewriting: boolean
  /** The tick just after the call's own events. */
  tick: number
}

export interface BlindSpotContext {
  index: EventIndex
  root: string | null
  /** The absolute paths of the files whose changes are listed, by `pathKey`, with the folders that hold them. */
  listed: { files: ReadonlySet<string>; folders: ReadonlySet<string> }
  nodeOf(call: WritingCall): string
  startOf(call: WritingCall): number | undefined
}

type Possible = Dated<PossibleWrite>
type Kind = keyof typeof BLIND_SPOT_REASONS

const isGlob = ({ suffix }: Possible): boolean => suffix !== undefined

function shownWrite(write: Possible, root: string | null): string {
  const path = isWholeProject(write.path, root) ? '' : shownPath(root, write.path)
  return isGlob(write) ? `${path && `${path}/`}${write.prefix ?? ''}*${write.suffix}` : path
}

/** For a write that names its target: why the snapshots on both sides of the call do not show its effect. */
function whyNotInTree(write: Possible, tree: DatedTree, root: string | null): Kind | undefined {
  const route = routeIn(tree, write.path)
  if (route === undefined) {
    if (tree.outside && !whyNotInTree(write, outsideOf(tree), root)) return undefined
    const isScratch = TEMPORARY.test(write.path) && !TEMPORARY.test(root ?? '')
    return isWholeProject(write.path, tree.path) || isScratch ? undefined : 'outside'
  }
  if (route.split('/').includes('.git')) return 'git'
  const { store, hash } = tree
  // The hook before the call has saved what a glob matches.
  const isOmitted = [route, ...(isGlob(write) ? [] : [`${route}/_`])].some((each) => store.mayOmit(hash, each, hash))
  return isOmitted && !entryAt(store, hash, route) ? 'ignored' : undefined
}

function kindOf(
  write: Possible,
  before: DatedTree | undefined,
  runsCode: boolean,
  context: BlindSpotContext,
): Kind | undefined {
  const { root, listed, index } = context
  const key = pathKey(write.path)
  if (!namesFile(write, root)) return before || write.except ? undefined : 'anywhere'
  if (write.changesMode) return before ? undefined : 'mode'
  // A script's arguments are mostly what it reads. The script itself is a blind spot already.
  if (write.risk < RISK.likely && !isGlob(write) && (runsCode || before)) return undefined
  if (!isGlob(write) && listed.files.has(key)) return undefined
  if (before) return whyNotInTree(write, before, root)
  const isInProject = root === null || selfAndFolders(key).includes(pathKey(root)) || write.path === ''
  if (!isInProject) return TEMPORARY.test(write.path) && !TEMPORARY.test(root) ? undefined : 'outside'
  if (write.except && listed.folders.has(key)) return undefined
  return !isGlob(write) && index.files.has(key) ? undefined : 'named'
}

/** A copy or a move names both `target` and `target/source`, since it is not known whether the target is a folder. */
function outermost(writes: readonly Possible[], all: readonly Possible[]): Possible[] {
  const targets = [...writes, ...all.filter(({ isFile }) => isFile)].filter((write) => !isGlob(write))
  const keys = new Set(targets.map(({ path }) => pathKey(path)))
  const isBelowTarget = (path: string): boolean =>
    selfAndFolders(pathKey(path)).some((folder, depth) => depth > 0 && folder !== '' && keys.has(folder))
  return writes.filter(({ path }) => !isBelowTarget(path))
}

export function blindSpotsOf(call: WritingCall, context: BlindSpotContext): CallBlindSpot[] {
  const { index, root } = context
  const writes = call.writes.filter((write) => write.type === 'possible-write')
  if (writes.length === 0) return []
  const trees = index.trees.around(call.ticks.before, call.until)
  const runsCode = writes.some((write) => !namesFile(write, root))
  const byKind = Map.groupBy(writes, (write) => kindOf(write, trees?.[0], runsCode, context))

  const lostPaths = (trees ? pathsLost(...trees) : []).filter((path) => writesTo(call, `${path}/_`).length > 0)
  const spot = (kind: Kind, paths: string[], hiding: readonly Possible[]): CallBlindSpot => ({
    node: context.nodeOf(call),
    label: call.by.label,
    reason: BLIND_SPOT_REASONS[kind],
    paths: [...new Set(paths)],
    startedAt: context.startOf(call),
    isRewriting: kind === 'anywhere' && hiding.some(({ path, risk }) => path !== '' && risk >= RISK.named),
    tick: call.ticks.after,
    mayHide(name) {
      const matching = hiding.filter((write) => mayReach(write, `${root}/${name}`))
      const naming = matching.filter((write) => namesFile(write, root))
      if (naming.length > 0) return naming.every(isGlob) ? 'glob' : 'folder'
      return matching.length > 0 ? 'any' : undefined
    },
  })
  const spots = [...byKind].flatMap(([kind, own]) => {
    if (!kind) return []
    if (kind === 'anywhere') return spot(kind, [], own)
    const shown = outermost(own, writes).filter(({ path }) => !lostPaths.includes(path))
    return shown.length === 0
      ? []
      : spot(
          kind,
          shown.map((write) => shownWrite(write, root)),
          kind === 'named' || kind === 'mode' ? own : [],
        )
  })
  return lostPaths.length === 0
    ? spots
    : [
        spot(
          'lost',
          lostPaths.map((path) => shownPath(root, path)),
          [],
        ),
        ...spots,
      ]
}
