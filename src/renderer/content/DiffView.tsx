import { type ReactNode, useMemo } from 'react'
import type { DiffLine, FileDiff } from '../../shared/diff.ts'
import type { FileTarget } from '../../shared/opening-files.ts'
import { pathMenu } from '../paths/path-menu.ts'
import { Button, Segmented } from '../ui/controls.tsx'
import { Empty } from '../ui/notices.tsx'
import { Diff } from './Diff.tsx'
import { plainText } from './diff-context.ts'
import { useDiffLayout } from './diff-layout.ts'
import { type LoadSource, useFoldedContext } from './FoldedContext.tsx'

const LAYOUTS = [
  ['unified', 'Unified'],
  ['split', 'Side by side'],
] as const

interface Props {
  diff: FileDiff
  path: string
  /** Defaults to the layout that the user chose. */
  layout?: 'unified'
  /** The file that a line's menu opens. */
  target?: FileTarget
  /** Without it, folded context cannot be expanded. */
  loadSource?: LoadSource
  /** Handles "Show anyway". Omitted once the user has clicked it. */
  onShowAnyway?(): void
}

/** The target at a line of its diff. A removed line stands for the nearest line that the file still has. */
export function atLine(target: FileTarget, lines: readonly DiffLine[], line: DiffLine | undefined): FileTarget {
  const isKept = ({ after }: DiffLine): boolean => after !== undefined
  const kept = line && (lines.slice(lines.indexOf(line)).find(isKept) ?? lines.findLast(isKept))
  return kept ? { ...target, line: kept.after, text: plainText(kept) } : target
}

export function DiffView({ diff, path, layout, target, loadSource, onShowAnyway }: Props): ReactNode {
  const { lines: all, expand } = useFoldedContext(diff, loadSource)
  const lines = useMemo(() => all.filter(({ fold }) => fold?.hidden !== 0), [all])
  const chosen = useDiffLayout()
  switch (diff.type) {
    case 'text':
      return diff.lines.length > 0 ? (
        <Diff
          lines={lines}
          path={path}
          layout={layout ?? chosen}
          expand={expand}
          menu={target && ((line) => pathMenu(atLine(target, lines, line)))}
        />
      ) : (
        <Empty title="The text is the same" />
      )
    case 'binary':
      return <Empty title="A binary file">Its bytes cannot be compared line by line.</Empty>
    case 'too-large':
      return (
        <Empty title="This diff is very large">
          {onShowAnyway ? <Button onClick={onShowAnyway}>Show anyway</Button> : 'It took too long to compute.'}
        </Empty>
      )
    case 'unavailable':
      return <Empty title="No diff can be shown">{diff.reason}</Empty>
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
