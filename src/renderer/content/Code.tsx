import { memo, type ReactNode, useMemo } from 'react'
import { CopyButton } from './CopyButton.tsx'
import { type Excerpt, Lines, splitLines } from './Lines.tsx'
import { LineText } from './LineText.tsx'
import { useHighlight } from './use-highlight.ts'

/** `hint` is a path or a language's name. `what` names the text on its copy button. */
export const Code = memo(function Code({
  text,
  hint,
  what = 'the code',
  ...excerpt
}: Excerpt & { text: string; hint: string; what?: string }): ReactNode {
  const texts = useMemo(() => splitLines(text), [text])
  const tokens = useHighlight(text, hint)
  return (
    <Lines
      texts={texts}
      className="code"
      {...excerpt}
      line={(index) => (
        <div key={index} className="line">
          <LineText text={texts[index] as string} tokens={tokens?.[index]} />
        </div>
      )}
    >
      <CopyButton what={what} text={() => text.replace(/\r?\n$/, '')} />
    </Lines>
  )
})
