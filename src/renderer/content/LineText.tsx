import { type ReactNode, useState } from 'react'
import { useFind } from '../history/find.ts'
import { Button } from '../ui/controls.tsx'
import { spansOf, type Token } from './spans.ts'

const LONGEST_LINE = 5000

/** A minified file is one line. It is shown in part, around the match if there is one. */
function LongLine({ text }: { text: string }): ReactNode {
  const pattern = useFind((find) => find.pattern)
  const [length, setLength] = useState(LONGEST_LINE)
  const from = Math.max(0, (pattern ? text.search(pattern) : 0) - length / 2)
  const hidden = text.length - Math.min(length, text.length - from)
  return (
    <>
      {from > 0 && '…'}
      {text.slice(from, from + length)}
      {hidden > 0 && (
        <Button className="link" onClick={() => setLength(length * 4)}>
          … {hidden.toLocaleString('en-US')} more characters
        </Button>
      )}
    </>
  )
}

export function LineText({ text, tokens, marks }: { text: string; tokens?: Token[]; marks?: Token[] }): ReactNode {
  if (text.length > LONGEST_LINE) return <LongLine text={text} />
  if (!tokens && !marks) return text
  return spansOf(text, tokens, marks).map(({ at, text: part, colour, isChanged }) => (
    <span key={at} className={isChanged ? 'word' : undefined} style={{ color: colour }}>
      {part}
    </span>
  ))
}
