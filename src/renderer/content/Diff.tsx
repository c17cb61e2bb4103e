import { memo, type ReactNode, useMemo } from 'react'
import type { DiffLine } from '../../shared/diff.ts'
import { splitRows } from './diff-rows.ts'
import { type Excerpt, Lines } from './Lines.tsx'
import { LineText } from './LineText.tsx'
import { changedWords } from './spans.ts'
import { useHighlight } from './use-highlight.ts'

const SIGNS = { added: '+', removed: '−', context: '', gap: '' }

interface Props extends Excerpt {
  lines: DiffLine[]
  path: string
  /** `fragment` has no line numbers, since a tool call states none. */
  layout: 'unified' | 'split' | 'fragment'
}

export const Diff = memo(function Diff({ lines, path, layout, ...excerpt }: Props): ReactNode {
  const texts = useMemo(() => lines.map(({ type, text }) => (type === 'gap' ? '' : text.replace(/\r$/, ''))), [lines])
  const rows = useMemo(() => splitRows(lines), [lines])
  const partners = useMemo(
    () => new Map(rows.flatMap(({ left, right }) => [[left, right] as const, [right, left] as const])),
    [rows],
  )
  const tokens = useHighlight(texts.join('\n'), path)

  function cell(index: number | undefined, numbers: readonly ('before' | 'after')[]): ReactNode {
    const line = index === undefined ? undefined : lines[index]
    if (index === undefined || !line) return <div className="line absent" />
    if (line.type === 'gap')
      return (
        <div key={index} className="line gap">
          {line.text}
        </div>
      )
    const text = texts[index] as string
    const partner = partners.get(index) ?? -1
    const onlyEndingDiffers = line.type !== 'context' && text === texts[partner] && line.text.endsWith('\r')
    return (
      <div key={numbers.length === 1 ? numbers[0] : index} className={`line is-${line.type}`}>
        {numbers.map((side) => (
          <span key={side} className="number">
            {line[side]}
          </span>
        ))}
        <span className="sign">{SIGNS[line.type]}</span>
        <span className="text">
          <LineText
            text={text}
            tokens={tokens?.[index]}
            marks={line.type === 'context' ? undefined : changedWords(text, texts[partner], line.type)}
          />
          {onlyEndingDiffers && <span className="word">␍</span>}
        </span>
      </div>
    )
  }

  const isOneSided = !lines.some(({ before }) => before) || !lines.some(({ after }) => after)
  if (layout !== 'split' || isOneSided)
    return (
      <Lines
        texts={texts}
        className="diff"
        {...excerpt}
        line={(index) => cell(index, layout === 'fragment' ? [] : ['before', 'after'])}
      />
    )
  return (
    <Lines
      texts={rows.map(({ left = -1, right = -1 }) => `${texts[left] ?? ''}\n${texts[right] ?? ''}`)}
      className="diff"
      line={(index) => {
        const { left, right } = rows[index] ?? {}
        if (lines[left ?? -1]?.type === 'gap') return <div key={index}>{cell(left, [])}</div>
        return (
          <div key={index} className="halves">
            {cell(left, ['before'])}
            {cell(right, ['after'])}
          </div>
        )
      }}
    />
  )
})
