import { type ReactNode, useMemo } from 'react'
import { Lines, splitLines } from '../content/Lines.tsx'
import { LineText } from '../content/LineText.tsx'
import { useHighlight } from '../content/use-highlight.ts'

interface Props {
  text: string
  path: string
  /** Line numbers that the step changed. */
  touched?: ReadonlySet<number | undefined>
  margin?(index: number): ReactNode
  onLine?(index: number): void
}

export function Source({ text, path, touched, margin, onLine }: Props): ReactNode {
  const texts = useMemo(() => splitLines(text), [text])
  const tokens = useHighlight(text, path)
  if (text === '') return <div className="padded muted">An empty file.</div>
  return (
    <Lines
      texts={texts}
      className="source"
      line={(index) => (
        <div
          key={index}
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
    />
  )
}
