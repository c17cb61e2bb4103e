import type { ReactNode } from 'react'
import type { FileDiff } from '../../shared/diff.ts'
import { Button, Segmented } from '../ui/controls.tsx'
import { Empty } from '../ui/notices.tsx'
import { Diff } from './Diff.tsx'
import { useDiffLayout } from './diff-layout.ts'

const LAYOUTS = [
  ['unified', 'Unified'],
  ['split', 'Side by side'],
] as const

interface Props {
  diff: FileDiff
  path: string
  /** Defaults to the layout that the user chose. */
  layout?: 'unified'
  /** Handles "Show anyway". Omitted once the user has clicked it. */
  onShowAnyway?(): void
}

export function DiffView({ diff, path, layout, onShowAnyway }: Props): ReactNode {
  const chosen = useDiffLayout()
  switch (diff.type) {
    case 'text':
      return diff.lines.length > 0 ? (
        <Diff lines={diff.lines} path={path} layout={layout ?? chosen} />
      ) : (
        <Empty title="The text is the same" />
      )
    case 'binary':
      return <Empty title="A binary file">Its bytes cannot be compared line by line.</Empty>
    case 'too-large':
      return (
        <Empty title="This difference is very large">
          {onShowAnyway ? <Button onClick={onShowAnyway}>Show anyway</Button> : 'It could not be worked out in time.'}
        </Empty>
      )
    case 'unavailable':
      return <Empty title="No difference can be shown">{diff.reason}</Empty>
  }
}

export function LayoutChoice(): ReactNode {
  const layout = useDiffLayout()
  return (
    <Segmented
      label="Layout of the diff"
      value={layout}
      options={LAYOUTS}
      onChange={(picked) => useDiffLayout.setState(picked, true)}
    />
  )
}
