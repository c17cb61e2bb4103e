// Shows one changed file: its header, and its diff or else the tool calls that changed it.
import { ChevronDown, ChevronRight, Info } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import type { ChangedFile, FileChanges, Reverted, Scope } from '../../shared/changes.ts'
import { CommentCard } from '../comments/CommentCard.tsx'
import { useWantedComment } from '../comments/store.ts'
import { atLine } from '../content/DiffView.tsx'
import { Location } from '../content/Location.tsx'
import { useOpen } from '../history/store.ts'
import { menuHandlers, pathMenu } from '../paths/path-menu.ts'
import { preview } from '../restore/store.ts'
import { Button, IconButton } from '../ui/controls.tsx'
import { MenuButton, type MenuGroups, type MenuItem, openMenu } from '../ui/Menu.tsx'
import { ErrorNotice, Notice } from '../ui/notices.tsx'
import { useCall } from '../ui/use-call.ts'
import { useWasNear } from '../ui/use-was-near.ts'
import { AuthorMark } from './AuthorMark.tsx'
import { type DiffOptions, type FileComments, Hunks, LINE_HEIGHT } from './Hunks.tsx'
import { AddedRemoved } from './LineCounts.tsx'
import { RevertedMark } from './RevertedMark.tsx'

const LEAST_LINES = 6

const revertFile = (key: string, scope: Scope, path: string): void =>
  preview({ action: 'revert', key, target: { scope, files: [path] } })

/** With `changes`, the editor opens at the first changed line. */
export function fileMenu(
  key: string,
  scope: Scope,
  { path }: ChangedFile,
  changes?: FileChanges,
  others: MenuItem[] = [],
): MenuGroups {
  const lines = changes?.diff?.type === 'text' ? changes.diff.lines : []
  const first = lines.find(({ type }) => type === 'added' || type === 'removed')
  return [
    ...pathMenu(atLine({ key, path }, lines, first)),
    [...others, { label: 'Revert file…', run: () => revertFile(key, scope, path) }],
  ]
}

export interface FileReview extends FileComments {
  /** Undefined until that is known. */
  isViewed: boolean | undefined
  setViewed(isOn: boolean): void
}

interface Props extends DiffOptions {
  scope: Scope
  file: ChangedFile
  /** The file's changes, if they were sent with the list. Otherwise they are fetched when needed. */
  changes?: FileChanges
  reverted?: Reverted
  /** The history that made the change, if no history is open. */
  history?: { key: string; revision: number }
  /** Leaves the ways to write the file to its menu, where the surrounding view has buttons of its own. */
  isReadOnly?: boolean
  /** More items for the file's menu. */
  actions?: MenuItem[]
  review?: FileReview
}

export function FileSection(props: Props): ReactNode {
  const { scope, file, changes: given, reverted, history, isReadOnly, actions, review, layout, maxLines } = props
  const { path, from, change, missing, notes, doubt, added, removed } = file
  const { key, revision } = useOpen(({ info }) => info) ?? history
  const element = useRef<HTMLElement>(null)
  const hasWantedComment = useWantedComment((wanted) => review?.comments.some(({ id }) => id === wanted?.id) ?? false)
  const [wasWanted, setWanted] = useState(false)
  const isNear = useWasNear(element) || wasWanted
  const [isForced, setForced] = useState(false)
  const [wasUnfolded, setUnfolded] = useState(false)
  // A viewed file is collapsed, unless the user has chosen otherwise since marking it.
  const isViewed = review?.isViewed ?? false
  const [chosen, setChosen] = useState<boolean>()
  const isCollapsed = chosen ?? isViewed
  if (hasWantedComment && (chosen !== false || !wasWanted)) {
    setWanted(true)
    setChosen(false)
  }
  // An ignored file often holds secrets, and the screen may be shared.
  const isFolded = file.isIgnored && !wasUnfolded
  const fetched = useCall(
    'fileChanges',
    isForced || (isNear && !given && !isFolded && !isCollapsed) ? [key, scope, path, isForced] : null,
    revision,
  )
  const changes = isForced ? (fetched.value ?? given) : (given ?? fetched.value)
  const menu = (): MenuGroups => fileMenu(key, scope, file, changes, actions)

  function collapse(next: boolean | undefined): void {
    setChosen(next)
    // The header of a long file sticks to the top. Without this, collapsing it would jump past the files below.
    const isAbove =
      (element.current?.getBoundingClientRect().top ?? 0) <
      (element.current?.parentElement?.getBoundingClientRect().top ?? 0)
    if (isAbove) element.current?.scrollIntoView({ block: 'start' })
  }
  const body = (
    <>
      {missing !== undefined && (
        <Notice severity="warning">
          {missing}
          {changes?.calls?.some(({ lines }) => lines) && ' These are its recorded edits.'}
        </Notice>
      )}
      {notes.map((note) => (
        <Notice key={note}>{note}</Notice>
      ))}
      {isFolded ? (
        <>
          <div className="hunk-bar">
            <span className="fill clip">Git ignores this file, so it may hold secrets.</span>
            <Button className="link" onClick={() => setUnfolded(true)}>
              Show diff
            </Button>
          </div>
          {review?.comments.map((comment) => (
            <CommentCard key={comment.id} comment={comment} />
          ))}
        </>
      ) : !changes ? (
        <div style={{ minHeight: Math.max(LEAST_LINES, (added ?? 0) + (removed ?? 0)) * LINE_HEIGHT }}>
          <ErrorNotice error={fetched.error} />
        </div>
      ) : (
        <Hunks
          {...{ scope, file, changes, reverted, isReadOnly, isNear, layout, maxLines }}
          history={{ key, revision }}
          comments={review}
          onShowAnyway={isForced ? undefined : () => setForced(true)}
        />
      )}
    </>
  )

  return (
    <article ref={element} className="changed-file" aria-label={path} data-path={path}>
      <header className="bar" {...menuHandlers((anchor) => openMenu(anchor, menu()))}>
        {review && (
          <IconButton
            icon={isCollapsed ? ChevronRight : ChevronDown}
            label={isCollapsed ? 'Expand the file' : 'Collapse the file'}
            onClick={() => collapse(!isCollapsed)}
          />
        )}
        {from !== undefined && (
          <>
            <Location file={from} />
            <span className="muted">→</span>
          </>
        )}
        <Location file={path} />
        <span className={`change ${change}`}>{change}</span>
        <AddedRemoved added={added} removed={removed} />
        {reverted && <RevertedMark isWhole={reverted.isWhole} />}
        <AuthorMark file={file} />
        {doubt !== undefined && (
          <span className="minor doubt" data-tooltip={doubt}>
            <Info role="img" aria-label={doubt} />
          </span>
        )}
        <span className="fill" />
        {review && (
          <label className="viewed">
            <input
              type="checkbox"
              checked={isViewed}
              disabled={review.isViewed === undefined}
              onChange={({ target }) => {
                collapse(undefined)
                review.setViewed(target.checked)
              }}
            />
            Viewed
          </label>
        )}
        {!isReadOnly && <Button onClick={() => revertFile(key, scope, path)}>Revert file…</Button>}
        <span className={isReadOnly ? 'on-hover' : undefined}>
          <MenuButton label="More for this file" groups={menu} />
        </span>
      </header>
      {!isCollapsed && body}
    </article>
  )
}
