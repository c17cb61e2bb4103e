import { type MouseEvent, type ReactNode, useMemo } from 'react'
import { CopyButton } from '../content/CopyButton.tsx'
import { Lines, splitLines } from '../content/Lines.tsx'
import { LineText } from '../content/LineText.tsx'
import { useHighlight } from '../content/use-highlight.ts'
import { lineElementOf } from '../content/use-line-picking.ts'
import { isOnSelection, pathMenu } from '../paths/path-menu.ts'
import { anchorAtPointer, openMenu } from '../ui/Menu.tsx'

interface Props {
  text: string
  path: string
  /** The key of the file's history, if that is not the open one. */
  history?: string
  /** Line numbers that the step changed. */
  touched?: ReadonlySet<number | undefined>
  margin?(index: number): ReactNode
  onLine?(index: number): void
}

export function Source({ text, path, history, touched, margin, onLine }: Props): ReactNode {
  const texts = useMemo(() => splitLines(text), [text])
  const tokens = useHighlight(text, path)
  function onContextMenu(event: MouseEvent): void {
    const index = Number(lineElementOf(event)?.dataset.index ?? 0)
    if (!isOnSelection(event))
      openMenu(anchorAtPointer(event), pathMenu({ key: history, path, line: index + 1, text: texts[index] }))
  }
  if (text === '') return <div className="padded muted">An empty file.</div>
  return (
    <Lines
      texts={texts}
      className="source"
      onContextMenu={onContextMenu}
      line={(index) => (
        <div
          key={index}
          data-index={index}
          className={touched?.has(index + 1) ? 'line touched' : 'line'}
          // A drag that selected text does not count as a click.
          onPointerUp={onLine && (({ button }) => button === 0 && getSelection()?.isCollapsed && onLine(index))}
        >
          {margin?.(index)}
          <span className="number">{index + 1}</span>
          <span className="text">
            <LineText text={texts[index] as string} tokens={tokens?.[index]} />
          </span>
        </div>
      )}
    >
      <CopyButton what="the content" text={() => text} />
    </Lines>
  )
}
