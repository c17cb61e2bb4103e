// The list of changed files, beside one scrolling diff of them all.
import { Check, MessageSquare, TriangleAlert } from 'lucide-react'
import { type ReactNode, useEffect, useEffectEvent, useMemo, useRef, useState } from 'react'
import { type ChangedFile, type ChangeList, isAgents, type Reverted, type Scope } from '../../shared/changes.ts'
import { counted } from '../../shared/format.ts'
import type { ReviewComment } from '../../shared/review.ts'
import { useWantedComment } from '../comments/store.ts'
import { useDiffLayout } from '../content/diff-layout.ts'
import { Location } from '../content/Location.tsx'
import { useOpen } from '../history/store.ts'
import { useMatchHighlights } from '../history/use-match-highlights.ts'
import { FileList, MOST_IN_PLAIN_LIST, useFileRows } from '../paths/FileList.tsx'
import { pathMenu } from '../paths/path-menu.ts'
import type { TreeRow } from '../paths/tree-rows.ts'
import { openDialog } from '../shell/layout.ts'
import { Button } from '../ui/controls.tsx'
import { LabelledIcon } from '../ui/LabelledIcon.tsx'
import { Empty } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import type { RowView } from '../ui/VirtualList.tsx'
import { AuthorMark } from './AuthorMark.tsx'
import { FileSection, fileMenu } from './FileSection.tsx'
import { AddedRemoved } from './LineCounts.tsx'
import { RevertedMark } from './RevertedMark.tsx'
import type { Review } from './use-review.ts'

const LETTERS = { added: 'A', modified: 'M', deleted: 'D', renamed: 'R' }

const isHarness = ({ place }: ChangedFile): boolean => place === 'harness'

interface Props {
  scope: Scope
  list: ChangeList
  review: Review
  reverted: ReadonlyMap<string, Reverted>
}

export function ChangedFiles({ scope, list, review, reverted }: Props): ReactNode {
  const key = useOpen(({ info }) => info.key)
  const layout = useDiffLayout()
  const [withHarness, setWithHarness] = useState(false)
  const [active, setActive] = useState<string>()
  const pane = useRef<HTMLElement>(null)
  const picked = useRef<Element>(undefined)
  useMatchHighlights(pane)
  const own = list.files.filter((file) => !isHarness(file))
  const groups = useMemo(
    () => [
      { files: list.files.filter((file) => !isHarness(file) && isAgents(file)) },
      { files: list.files.filter((file) => !isHarness(file) && !isAgents(file)), heading: 'By others, or unclear' },
      { files: withHarness ? list.files.filter(isHarness) : [], heading: 'The agent’s internal files' },
    ],
    [list, withHarness],
  )
  const rows = useFileRows(groups, (withHarness ? list.files : own).length > MOST_IN_PLAIN_LIST)
  const { files } = rows
  const sections = (): HTMLElement[] => [...(pane.current?.querySelectorAll<HTMLElement>(':scope > article') ?? [])]
  const commentsOn = ({ path, from }: ChangedFile): ReviewComment[] =>
    review.comments.filter((comment) => comment.path === path || comment.path === from)

  function goTo({ path }: ChangedFile): void {
    setActive(path)
    picked.current = sections().find(({ dataset }) => dataset.path === path)
    picked.current?.scrollIntoView({ block: 'start' })
  }
  function followScroll(): void {
    const { top, bottom } = (pane.current as HTMLElement).getBoundingClientRect()
    // The last files cannot scroll to the top, so a file that the user picked stays selected while it is in view.
    const box = picked.current?.getBoundingClientRect()
    if (box && box.top < bottom && box.bottom > top + 1) return
    picked.current = undefined
    setActive(sections().find((section) => section.getBoundingClientRect().bottom > top + 1)?.dataset.path)
  }

  const wanted = useWantedComment()
  const goToWanted = useEffectEvent((path: string): void => {
    const file = own.find((each) => each.path === path || each.from === path)
    rows.setFilter('')
    // The comment scrolls itself into view once it is mounted.
    setActive(file?.path)
    if (file) return
    useWantedComment.setState(null, true)
    openDialog('comments')
  })
  useEffect(() => {
    if (wanted && scope.of === 'history') goToWanted(wanted.path)
  }, [wanted, scope.of])

  function viewOf({ name, file }: TreeRow<ChangedFile>): RowView {
    if (!file) return { content: <span className="fill clip muted">{name}</span> }
    const { path, from, change, added, removed, missing, place } = file
    const revert = reverted.get(path)
    const comments = commentsOn(file).filter(({ resolved }) => !resolved).length
    const content = (
      <>
        <span className={`letter ${change}`} role="img" aria-label={change} data-tooltip={change}>
          {LETTERS[change]}
        </span>
        <Location file={name} />
        <span className="fill" />
        {comments > 0 && <LabelledIcon icon={MessageSquare} className="running" label={counted(comments, 'comment')} />}
        {review.viewed.has(path) && <LabelledIcon icon={Check} className="complete" label="viewed" />}
        {revert && <RevertedMark isWhole={revert.isWhole} />}
        <AuthorMark file={file} />
        {missing !== undefined && (
          <LabelledIcon icon={TriangleAlert} className="interrupted" label="content not known" />
        )}
        {isAgents(file) && !revert && <AddedRemoved added={added} removed={removed} />}
      </>
    )
    return { content, className: isAgents(file) ? place : '', title: from === undefined ? path : `${from} → ${path}` }
  }

  const harness = list.files.length - own.length
  const harnessSwitch = harness > 0 && (
    <Button
      className="link list-switch"
      data-tooltip="Files that the agent’s tool keeps for itself"
      onClick={() => setWithHarness(!withHarness)}
    >
      {withHarness ? 'Hide' : 'Show'} {counted(harness, 'internal file')}
    </Button>
  )
  if (own.length === 0 && !(withHarness && harness > 0)) {
    const title = scope.of === 'since' ? 'since your last review' : `by ${list.title}`
    return <Empty title={`No file is known to have been changed ${title}`}>{harnessSwitch}</Empty>
  }
  return (
    <div className="side-by-side review">
      <div className="column">
        <FileList
          id="steps"
          label="Changed files"
          list={rows}
          path={(files.find(({ path }) => path === active) ?? files[0])?.path}
          view={viewOf}
          menu={({ file }, path) => (file ? fileMenu(key, scope, file) : pathMenu({ path }, true))}
          onPick={goTo}
        />
        {harnessSwitch}
        <div className="tally">
          <span className="fill clip">
            {own.filter(({ path }) => review.viewed.has(path)).length} of {own.length} viewed
          </span>
          {review.comments.length > 0 && (
            <Button className="link" onClick={() => openDialog('comments')}>
              {counted(review.comments.length, 'comment')}
            </Button>
          )}
        </div>
      </div>
      <Scroller ref={pane} label="Diff" onScroll={followScroll}>
        {files.map((file) => (
          <FileSection
            key={file.path}
            scope={scope}
            file={file}
            changes={list.first?.[list.files.indexOf(file)]}
            reverted={reverted.get(file.path)}
            layout={layout}
            review={{
              comments: commentsOn(file),
              lines: review.state?.lines,
              isViewed: review.state && review.viewed.has(file.path),
              setViewed: (isOn) => review.setViewed(file.path, isOn),
            }}
          />
        ))}
      </Scroller>
    </div>
  )
}
