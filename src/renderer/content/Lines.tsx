// Shows the first or last lines of a long text, with a button for the rest. A find match is never hidden.
import { type ComponentProps, type ReactNode, useMemo, useState } from 'react'
import { counted } from '../../shared/format.ts'
import { useFind } from '../history/find.ts'
import { Chunked } from '../ui/Chunked.tsx'
import { Button } from '../ui/controls.tsx'

export interface Excerpt {
  /** How many lines show at first; all by default. */
  maxLines?: number
  /** Shows the last lines instead of the first. */
  isTail?: boolean
}

interface Props extends Excerpt, ComponentProps<'div'> {
  /** A line to mount at once, even if it is far from the viewport. */
  eager?: number
  texts: readonly string[]
  className: string
  line(index: number): ReactNode
}

/** Hiding fewer lines than this would save nothing. */
const LEAST_HIDDEN = 4

export function Lines({
  texts,
  className,
  line,
  maxLines = Number.POSITIVE_INFINITY,
  isTail,
  eager = -1,
  children,
  ...rest
}: Props): ReactNode {
  const pattern = useFind((find) => find.pattern)
  const [isExpanded, setExpanded] = useState(false)
  const match = useMemo(() => (pattern ? texts.findIndex((text) => text.search(pattern) >= 0) : -1), [texts, pattern])
  const hidden = isExpanded || match >= 0 || texts.length < maxLines + LEAST_HIDDEN ? 0 : texts.length - maxLines
  const first = isTail ? hidden : 0
  const more = hidden > 0 && (
    <Button className="link more" onClick={() => setExpanded(true)}>
      Show {counted(hidden, isTail ? 'earlier line' : 'more line')}
    </Button>
  )
  return (
    <div className={`lines ${className}`} {...rest}>
      {children}
      {isTail && more}
      <Chunked count={texts.length - hidden} eager={match < 0 ? eager : match} line={(index) => line(first + index)} />
      {!isTail && more}
    </div>
  )
}

export function splitLines(text: string): string[] {
  return text.replace(/\r?\n$/, '').split(/\r?\n/)
}
