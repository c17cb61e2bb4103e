// The hunks of a changed file, or else the tool calls that changed it, with their comments and the steps that made them.
import { type ReactNode, useMemo, useRef } from 'react'
import type { ChangedFile, FileChanges, Reverted, Scope, StatedChange } from '../../shared/changes.ts'
import { changedHunks, type DiffLine } from '../../shared/diff.ts'
import type { ReviewComment, ReviewState } from '../../shared/review.ts'
import { call } from '../bridge.ts'
import { CommentCard } from '../comments/CommentCard.tsx'
import { linesOfComment, placeOfLines } from '../comments/placing.ts'
import { startComment, useWantedComment } from '../comments/store.ts'
import { type Annotations, Diff } from '../content/Diff.tsx'
import { atLine, DiffView } from '../content/DiffView.tsx'
import { type Fold, type FoldedLine, plainText } from '../content/diff-context.ts'
import { FoldButtons, useFoldedContext } from '../content/FoldedContext.tsx'
import { pathMenu } from '../paths/path-menu.ts'
import { preview } from '../restore/store.ts'
import { copy } from '../shell/messages.ts'
import { Button } from '../ui/controls.tsx'
import { keyed } from '../ui/keyed.ts'
import type { MenuGroups } from '../ui/Menu.tsx'
import { useCall } from '../ui/use-call.ts'
import { useWasNear } from '../ui/use-was-near.ts'
import { HunkOrigins } from './HunkOrigins.tsx'
import { RevertedMark } from './RevertedMark.tsx'

export const LINE_HEIGHT = 20

export interface DiffOptions {
  layout: 'unified' | 'split'
  /** How many lines of each part show at first. */
  maxLines?: number
}

export interface FileComments {
  comments: ReviewComment[]
  lines: ReviewState['lines'] | undefined
}

interface Part extends StatedChange {
  /** The unchanged lines above it. */
  fold?: Fold
  /** An edit whose call does not say where in the file it is. */
  isFragment?: boolean
}

const isChanged = ({ type }: DiffLine): boolean => type === 'added' || type === 'removed'

function partsOf(calls: StatedChange[] | undefined, lines: readonly FoldedLine[]): Part[] {
  if (calls) return calls.map((call) => ({ ...call, isFragment: !(call.lines?.[0]?.before ?? call.lines?.[0]?.after) }))
  return changedHunks(lines).map((hunk: FoldedLine[]) =>
    hunk[0]?.fold ? { label: '', fold: hunk[0].fold, lines: hunk.slice(1) } : { label: '', lines: hunk },
  )
}

/** Holds the place of a part until it comes near the viewport. */
function WhenNear({ lines, isEager, children }: { lines: number; isEager: boolean; children: ReactNode }): ReactNode {
  const element = useRef<HTMLDivElement>(null)
  const isShown = useWasNear(element) || isEager
  return (
    <div ref={element} style={isShown ? undefined : { height: lines * LINE_HEIGHT }}>
      {isShown && children}
    </div>
  )
}

/** For each comment, its lines in the first part that has them all. A comment that is in no part has none. */
function placeComments(parts: readonly Part[], { comments, lines }: FileComments): Map<ReviewComment, DiffLine[]> {
  return new Map(
    comments.map((comment) => {
      const known = lines?.[comment.id]
      const places = [comment.from, known ?? null].flatMap((first) =>
        parts.map((part) => linesOfComment(comment, first, part.lines ?? [])),
      )
      return [comment, places.find((found) => found.length > 0) ?? []]
    }),
  )
}

interface Props extends DiffOptions {
  history: { key: string; revision: number }
  scope: Scope
  file: ChangedFile
  changes: FileChanges
  reverted: Reverted | undefined
  /** Without it, no comments are shown or can be made. */
  comments: FileComments | undefined
  isReadOnly: boolean | undefined
  isNear: boolean
  onShowAnyway?(): void
}

export function Hunks(props: Props): ReactNode {
  const { history, scope, file, changes, reverted, comments, isReadOnly, isNear, layout } = props
  const { key, revision } = history
  const { path } = file
  const { diff, calls } = changes
  const { lines, isExpanded, expand } = useFoldedContext(diff, () => call('linesBeforeChange', key, scope, path))
  const parts = useMemo(() => partsOf(calls, lines), [calls, lines])
  const maxLines = isExpanded ? undefined : props.maxLines
  const hasOrigins = comments !== undefined && isNear && scope.of !== 'step' && parts.length > 0
  const origins = useCall('hunkOrigins', hasOrigins ? [key, scope, path] : null, revision)
  const wantedId = useWantedComment((wanted) => wanted?.id)
  const placed = comments ? [...placeComments(parts, comments)] : []
  const detached = placed.map(
    ([comment, own]) => own.length === 0 && <CommentCard key={comment.id} comment={comment} isDetached />,
  )
  if (diff && diff.type !== 'unavailable' && parts.length === 0)
    return (
      <>
        {detached}
        <DiffView diff={diff} path={path} onShowAnyway={props.onShowAnyway} />
      </>
    )

  const canRevertPart = parts.length > 1 || file.from !== undefined
  const revertLabel = diff ? 'Revert hunk…' : 'Revert edit…'

  function partView({ label, fold, lines: own, isFragment }: Part, index: number): ReactNode {
    if (!own) return <div className="hunk-bar">{label} has no recorded diff.</div>
    const isReverted = canRevertPart && reverted?.parts.includes(index)
    const revert = (): void => preview({ action: 'revert', key, target: { scope, files: [path], part: index } })
    const comment = (picked: readonly DiffLine[], isExtension = false): void =>
      void startComment(key, path, placeOfLines(picked, !isFragment), isExtension)
    const here = placed.filter(([, [first]]) => first && own.includes(first))
    const annotations: Annotations | undefined = comments && {
      below: new Map(
        [...Map.groupBy(here, ([, marked]) => marked.at(-1) as DiffLine)].map(([line, all]) => [
          line,
          all.map(([each]) => <CommentCard key={each.id} comment={each} />),
        ]),
      ),
      marked: new Set(here.flatMap(([{ resolved }, marked]) => (resolved ? [] : marked))),
      eager: (here.find(([{ id }]) => id === wantedId) ?? here.find(([{ text }]) => text === ''))?.[1].at(-1),
      onPick: comment,
    }
    function menu(line: DiffLine): MenuGroups {
      const side = (own as DiffLine[]).filter(
        ({ type }) => type !== 'gap' && type !== (line.type === 'removed' ? 'added' : 'removed'),
      )
      const what = `the ${line.type === 'removed' ? 'old' : 'new'} code`
      return [
        comments ? [{ label: 'Comment on this line', run: () => comment([line]) }] : [],
        ...pathMenu(atLine({ key, path }, own as DiffLine[], line)),
        [
          { label: `Copy ${what}`, run: () => copy(side.map(plainText).join('\n'), what) },
          ...(canRevertPart && !isReverted ? [{ label: revertLabel, run: revert }] : []),
        ],
      ]
    }
    const hasBar = label || fold?.hidden || isReverted || comments || (canRevertPart && !isReadOnly)
    return (
      <>
        {Boolean(hasBar) && (
          <div className="hunk-bar">
            {fold && <FoldButtons fold={fold} expand={expand} isQuiet={isReadOnly} />}
            {label && <span className="clip">{label}</span>}
            <span className="fill" />
            {comments && (
              <Button
                className="link on-hover"
                onClick={() => comment(own.slice(own.findIndex(isChanged), own.findLastIndex(isChanged) + 1))}
              >
                Comment
              </Button>
            )}
            {origins.value?.length === parts.length && (
              <HunkOrigins origins={origins.value[index] ?? []} isOfTurn={scope.of === 'turn'} />
            )}
            {isReverted && <RevertedMark isWhole />}
            {canRevertPart && !isReadOnly && !isReverted && (
              <Button className="link" onClick={revert}>
                {revertLabel}
              </Button>
            )}
          </div>
        )}
        <WhenNear lines={Math.min(own.length, maxLines ?? own.length)} isEager={annotations?.eager !== undefined}>
          <Diff
            lines={own}
            path={path}
            layout={isFragment ? 'fragment' : layout}
            maxLines={maxLines}
            menu={menu}
            annotations={annotations}
          />
        </WhenNear>
      </>
    )
  }

  const lastFold = lines.at(-1)?.fold
  return (
    <>
      {detached}
      {keyed(parts).map(([name, part], index) => (
        <div key={name} className="hunk">
          {partView(part, index)}
        </div>
      ))}
      {lastFold && lastFold.hidden > 0 && (
        <div className="hunk-bar">
          <FoldButtons fold={lastFold} expand={expand} isQuiet={isReadOnly} />
        </div>
      )}
    </>
  )
}
