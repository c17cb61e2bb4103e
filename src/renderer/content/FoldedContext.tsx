// Lets the user expand the unchanged lines that a diff folds.
import { UnfoldVertical } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import type { FileDiff } from '../../shared/diff.ts'
import { counted } from '../../shared/format.ts'
import { showFailure } from '../shell/messages.ts'
import { Button } from '../ui/controls.tsx'
import { type Fold, type FoldedLine, isSourceOf, withContext } from './diff-context.ts'

const LINES_AT_ONCE = 20
const FOLDED = { source: [], shown: new Map() }

/** Fetches the whole file on the old side of a diff. */
export type LoadSource = () => Promise<string[]>

export type Expand = (fold: Fold, count: number) => void

export function useFoldedContext(
  diff: FileDiff | undefined,
  load: LoadSource | undefined,
): { lines: FoldedLine[]; isExpanded: boolean; expand: Expand } {
  const [expanded, setExpanded] = useState<{ source: string[]; shown: ReadonlyMap<number, number> }>(FOLDED)
  const text = diff?.type === 'text' ? diff : undefined
  const canExpand = load !== undefined
  const lines = useMemo(() => {
    if (!text || !canExpand) return text?.lines ?? []
    const { source, shown } = isSourceOf(expanded.source, text.lines) ? expanded : FOLDED
    return withContext(text.lines, text.linesAfter ?? 0, source, shown)
  }, [text, canExpand, expanded])

  async function expand({ start }: Fold, count: number): Promise<void> {
    const source = await load?.().catch(showFailure)
    if (!source) return
    if (!isSourceOf(source, text?.lines ?? [])) return showFailure('The file has changed since this diff was made.')
    setExpanded(({ shown }) => ({ source, shown: new Map(shown).set(start, (shown.get(start) ?? 0) + count) }))
  }
  return { lines, isExpanded: expanded !== FOLDED, expand }
}

/** With `isQuiet`, the count is plain text and the buttons appear on hover. */
export function FoldButtons({ fold, expand, isQuiet }: { fold: Fold; expand: Expand; isQuiet?: boolean }): ReactNode {
  if (fold.hidden === 0) return null
  const isLong = fold.hidden > 2 * LINES_AT_ONCE
  const count = counted(fold.hidden, 'unchanged line')
  return (
    <span className="fold">
      {isQuiet && count}
      <Button
        className={isQuiet ? 'link on-hover' : 'link count-link'}
        data-tooltip={isLong ? `Show ${LINES_AT_ONCE} more lines next to the change` : 'Show these lines'}
        onClick={() => expand(fold, isLong ? LINES_AT_ONCE : fold.hidden)}
      >
        <UnfoldVertical /> {isQuiet ? 'Expand' : count}
      </Button>
      {isLong && (
        <Button className="link on-hover" onClick={() => expand(fold, fold.hidden)}>
          Show all
        </Button>
      )}
    </span>
  )
}
