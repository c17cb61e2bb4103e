import { Pin } from 'lucide-react'
import { type ReactNode, useDeferredValue, useLayoutEffect, useRef, useState } from 'react'
import { formatBytes, shortHash } from '../../shared/format.ts'
import type { FileView, Side } from '../../shared/views.ts'
import { call } from '../bridge.ts'
import { DiffView } from '../content/DiffView.tsx'
import { Location } from '../content/Location.tsx'
import { Picture } from '../content/Picture.tsx'
import { RebuiltMark } from '../content/RebuiltMark.tsx'
import { useOpen } from '../history/store.ts'
import { useMatchHighlights } from '../history/use-match-highlights.ts'
import { menuHandlers, pathMenu } from '../paths/path-menu.ts'
import { copy } from '../shell/messages.ts'
import { Button, IconButton, Segmented } from '../ui/controls.tsx'
import { MenuButton, type MenuGroups, openMenu } from '../ui/Menu.tsx'
import { Empty, Pending, Warnings } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { useCall } from '../ui/use-call.ts'
import { BlameView } from './BlameView.tsx'
import { DoubtMark } from './DoubtMark.tsx'
import { RecordedEdits } from './RecordedEdits.tsx'
import { Source } from './Source.tsx'
import { useFiles } from './store.ts'

const MODES = [
  ['changes', 'Changes'],
  ['file', 'File'],
  ['blame', 'Blame'],
] as const

function Content({
  file: { path, content, diff },
  side,
  onShowAnyway,
}: {
  file: FileView
  side: Side
  onShowAnyway(): void
}): ReactNode {
  switch (content.type) {
    case 'text': {
      const touched =
        diff?.type === 'text' ? diff.lines.filter(({ type }) => type !== 'context').map((line) => line[side]) : []
      return <Source text={content.text} path={path} touched={new Set(touched)} />
    }
    case 'image':
      return (
        <div className="padded">
          <Picture {...content} caption={path} />
        </div>
      )
    case 'binary':
      return (
        <Empty title={`A binary file of ${formatBytes(content.bytes)}`}>
          It cannot be shown, but it can be restored.
        </Empty>
      )
    case 'too-large':
      return (
        <Empty title={`This file is ${formatBytes(content.bytes)}`}>
          <Button onClick={onShowAnyway}>Show anyway</Button>
        </Empty>
      )
    case 'unavailable':
      return <Empty title="No content">{content.reason}</Empty>
  }
}

export function FilePane({ node, side, path }: { node: string; side: Side; path: string }): ReactNode {
  const { key, revision } = useOpen(({ info }) => info)
  const mode = useFiles((files) => files.mode)
  const isPinned = useFiles((files) => files.isPinned)
  const [forcedPath, setForcedPath] = useState<string>()
  const answer = useCall('file', [key, node, side, path, forcedPath === path], revision)
  const file = useDeferredValue(answer.value)
  const asked = useDeferredValue(answer.args)
  const pane = useRef<HTMLElement>(null)
  const shownPath = file?.path
  useMatchHighlights(pane)
  useLayoutEffect(() => {
    if (shownPath) pane.current?.scrollTo(0, 0)
  }, [shownPath])
  if (!file || !asked) return <Pending error={answer.error} />

  const showAnyway = (): void => setForcedPath(path)
  const { content, sha256 } = file
  const menu = (): MenuGroups => [
    ...pathMenu({ path: file.path }),
    [
      ...(content.type === 'text' ? [{ label: 'Copy the content', run: () => copy(content.text, 'the content') }] : []),
      ...(sha256 ? [{ label: `Copy its SHA-256 (${shortHash(sha256)})`, run: () => copy(sha256, 'the hash') }] : []),
    ],
  ]
  return (
    <>
      <div className="bar file-bar" {...menuHandlers((anchor) => openMenu(anchor, menu()))}>
        <span className="file-name">
          <Location file={file.path} />
          {file.doubt && <DoubtMark doubt={file.doubt} />}
          {file.origin === 'derived' && !file.doubt && <RebuiltMark />}
          <IconButton
            icon={Pin}
            label="Keep this file in view"
            aria-pressed={isPinned}
            onClick={() => useFiles.setState({ isPinned: !isPinned })}
          />
        </span>
        <Segmented
          label="View of the file"
          value={mode}
          options={MODES}
          onChange={(picked) => useFiles.setState({ mode: picked, isPinned: isPinned || picked === 'blame' })}
        />
        <MenuButton label="More for this file" groups={menu} />
      </div>
      <Warnings texts={file.notes} />
      <Scroller ref={pane} label="File content">
        {mode === 'blame' && file.content.type === 'text' ? (
          <BlameView node={asked[1]} side={asked[2]} path={file.path} text={file.content.text} />
        ) : mode === 'changes' && file.edits ? (
          <RecordedEdits edits={file.edits} path={file.path} />
        ) : mode === 'changes' && file.diff && file.diff.type !== 'binary' ? (
          <DiffView
            key={`${asked[1]} ${file.path}`}
            diff={file.diff}
            target={{ path: file.path }}
            loadSource={() => call('linesBeforeStep', key, asked[1], file.path)}
            path={file.path}
            layout="unified"
            onShowAnyway={forcedPath === path ? undefined : showAnyway}
          />
        ) : (
          <>
            {mode === 'changes' && !file.diff && file.content.type === 'text' && (
              <div className="lines">
                <div className="line gap">Unchanged by this step</div>
              </div>
            )}
            <Content file={file} side={asked[2]} onShowAnyway={showAnyway} />
          </>
        )}
      </Scroller>
    </>
  )
}
