// The net change of the history, a turn, a step or the range, laid out for review.

import { Download, TriangleAlert } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import { type ChangedFile, type ChangeList, isAgents, type Reverted, type Scope } from '../../shared/changes.ts'
import { counted } from '../../shared/format.ts'
import { call } from '../bridge.ts'
import { BlindSpots } from '../content/BlindSpots.tsx'
import { LayoutChoice } from '../content/DiffView.tsx'
import { useDiffLayout } from '../content/diff-layout.ts'
import { Location } from '../content/Location.tsx'
import { useOpen } from '../history/store.ts'
import { useMatchHighlights } from '../history/use-match-highlights.ts'
import { RecorderOffer } from '../recorder/coverage.tsx'
import { previewRevert } from '../restore/store.ts'
import { showFailure, showStatus } from '../shell/messages.ts'
import { shortPath } from '../shell/preferences.ts'
import { Button, IconButton, Segmented } from '../ui/controls.tsx'
import { Empty, Pending } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { useCall } from '../ui/use-call.ts'
import { clampIndex, type RowView, VirtualList } from '../ui/VirtualList.tsx'
import { AuthorMark } from './AuthorMark.tsx'
import { FileSection } from './FileSection.tsx'
import { AddedRemoved, LineCounts } from './LineCounts.tsx'
import { RevertedMark } from './RevertedMark.tsx'
import { type Extent, useChanges, useReverted, useScope } from './store.ts'

const EXTENTS: [Extent, string][] = [
  ['history', 'History'],
  ['turn', 'Turn'],
  ['step', 'Step'],
  ['range', 'Range'],
]
const LETTERS = { added: 'A', modified: 'M', deleted: 'D', renamed: 'R' }

const isHarness = ({ place }: ChangedFile): boolean => place === 'harness'

function viewOf(file: ChangedFile, reverted: Reverted | undefined): RowView {
  const { path, from, change, added, removed, missing, place } = file
  const content = (
    <>
      <span className={`letter ${change}`} role="img" aria-label={change}>
        {LETTERS[change]}
      </span>
      <Location file={path} />
      <span className="fill" />
      {reverted && <RevertedMark isWhole={reverted.isWhole} />}
      <AuthorMark file={file} />
      {missing !== undefined && <TriangleAlert className="interrupted" role="img" aria-label="content not known" />}
      {isAgents(file) && <AddedRemoved added={added} removed={removed} />}
    </>
  )
  return { content, className: isAgents(file) ? place : '', title: from === undefined ? path : `${from} → ${path}` }
}

function Review({ scope, list }: { scope: Scope; list: ChangeList }): ReactNode {
  const layout = useDiffLayout()
  const reverted = useReverted(scope)
  const [withHarness, setWithHarness] = useState(false)
  const [active, setActive] = useState(0)
  const pane = useRef<HTMLElement>(null)
  const picked = useRef<Element>(undefined)
  useMatchHighlights(pane)
  const harness = list.files.filter(isHarness).length
  // The list has the agent's files first, then other authors', then the harness files.
  const files = withHarness ? list.files : list.files.filter((file) => !isHarness(file))
  const headings = [
    { row: files.findIndex((file) => !isAgents(file) && !isHarness(file)), text: 'By others, or unclear' },
    { row: files.findIndex(isHarness), text: 'Harness files' },
  ].filter(({ row }) => row >= 0)
  const sections = (): Element[] => [...(pane.current?.children ?? [])]

  function goTo(index: number): void {
    setActive(index)
    picked.current = sections()[index]
    picked.current?.scrollIntoView({ block: 'start' })
  }
  function followScroll(): void {
    const { top, bottom } = (pane.current as HTMLElement).getBoundingClientRect()
    // The last files cannot scroll to the top, so a file that the user picked stays selected while it is in view.
    const box = picked.current?.getBoundingClientRect()
    if (box && box.top < bottom && box.bottom > top + 1) return
    picked.current = undefined
    setActive(sections().findIndex((section) => section.getBoundingClientRect().bottom > top + 1))
  }
  const harnessSwitch = harness > 0 && (
    <Button className="link list-switch" onClick={() => setWithHarness(!withHarness)}>
      {withHarness ? 'Hide' : 'Show'} {counted(harness, 'harness file')}
    </Button>
  )
  if (files.length === 0)
    return <Empty title={`No file is known to have been changed by ${list.title}`}>{harnessSwitch}</Empty>
  return (
    <div className="side-by-side review">
      <div className="column">
        <VirtualList
          id="steps"
          label="Changed files"
          count={files.length}
          headings={headings}
          active={Math.min(active, files.length - 1)}
          row={(index) => {
            const file = files[index] as ChangedFile
            return viewOf(file, reverted.get(file.path))
          }}
          onMove={(by) => goTo(clampIndex(active + by, files.length))}
          onPick={goTo}
        />
        {harnessSwitch}
      </div>
      <Scroller ref={pane} label="Diff" onScroll={followScroll}>
        {files.map((file, index) => (
          <FileSection
            key={file.path}
            scope={scope}
            file={file}
            changes={list.first?.[index]}
            reverted={reverted.get(file.path)}
            layout={layout}
          />
        ))}
      </Scroller>
    </div>
  )
}

async function savePatch(key: string, scope: Scope): Promise<void> {
  const path = await call('savePatch', key, scope).catch(showFailure)
  if (path) showStatus(`Saved ${shortPath(path)}.`)
}

export function Changes(): ReactNode {
  const { key, revision } = useOpen(({ info }) => info)
  const hasRange = useOpen(({ range }) => range !== null)
  const extent = useChanges((changes) => changes.extent)
  const { value: list, error, args } = useCall('changes', [key, useScope()], revision)
  // The buttons act on what is shown, which lags the cursor while it moves.
  const hasFiles = list?.files.some((file) => !isHarness(file)) ?? false
  const hasBlindSpots = Boolean(list?.blindSpots.length)
  const scope = hasFiles || hasBlindSpots ? args?.[1] : undefined
  // A patch leaves out the files that are known to be others' work.
  const hasPatch = list?.files.some(
    (file) => !isHarness(file) && (isAgents(file) || file.doer === 'unclear' || file.doer === 'either'),
  )
  return (
    <>
      <div className="bar changes-bar">
        <Segmented
          label="Changes of"
          value={extent}
          options={hasRange ? EXTENTS : EXTENTS.slice(0, -1)}
          onChange={(picked) => useChanges.setState({ extent: picked })}
        />
        <span className="clip changes-title" data-tooltip={list?.title}>
          {list?.title}
        </span>
        {scope && list && <LineCounts counts={list.counts} />}
        <span className="fill" />
        <LayoutChoice />
        <IconButton
          icon={Download}
          label="Save as a patch…"
          disabled={!hasPatch}
          onClick={() => scope && savePatch(key, scope)}
        />
        <Button disabled={!scope} onClick={() => scope && previewRevert({ scope, files: [] })}>
          Revert {extent === 'history' ? 'all' : extent}…
        </Button>
      </div>
      {list && (
        <BlindSpots
          key={String(hasFiles)}
          spots={list.blindSpots}
          effect="changed files that are not listed"
          isOpenAtFirst={!hasFiles}
          hasLinks
        />
      )}
      {list && args ? <Review key={JSON.stringify(args[1])} scope={args[1]} list={list} /> : <Pending error={error} />}
      {(list?.counts.isPartial || hasBlindSpots) && <RecorderOffer />}
    </>
  )
}
