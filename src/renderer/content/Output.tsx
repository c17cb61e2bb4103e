import { memo, type ReactNode, useMemo } from 'react'
import { offerPathAtPointer } from '../paths/path-menu.ts'
import { CopyButton } from './CopyButton.tsx'
import { type Excerpt, Lines } from './Lines.tsx'
import { LineText } from './LineText.tsx'
import { type StyledText, terminalLines } from './terminal-lines.ts'

function partsOf(line: readonly StyledText[] = []): ReactNode[] {
  let at = 0
  return line.map(({ text, colour, isBold }) => {
    at += text.length
    return (
      <span key={at} style={{ color: colour, fontWeight: isBold ? 600 : undefined }}>
        <LineText text={text} />
      </span>
    )
  })
}

/** A program's output, with its colours. */
export const Output = memo(function Output({ text, ...excerpt }: Excerpt & { text: string }): ReactNode {
  const lines = useMemo(() => terminalLines(text), [text])
  const texts = useMemo(() => lines.map((line) => line.map((part) => part.text).join('')), [lines])
  return (
    <Lines
      texts={texts}
      className="output"
      {...excerpt}
      line={(index) => (
        <div key={index} className="line">
          {partsOf(lines[index])}
        </div>
      )}
      onContextMenu={offerPathAtPointer}
    >
      <CopyButton what="the text" text={() => texts.join('\n')} />
    </Lines>
  )
})
