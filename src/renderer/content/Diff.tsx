import { Fragment, type MouseEvent, memo, type ReactNode, useMemo } from 'react'
import type { DiffLine } from '../../shared/diff.ts'
import { isOnSelection } from '../paths/path-menu.ts'
import { anchorAtPointer, type MenuGroups, openMenu } from '../ui/Menu.tsx'
import type { FoldedLine } from './diff-context.ts'
import { splitRows } from './diff-rows.ts'
import { type Expand, FoldButtons } from './FoldedContext.tsx'
import { type Excerpt, Lines } from './Lines.tsx'
import { LineText } from './LineText.tsx'
import { changedWords } from './spans.ts'
import { useHighlight } from './use-highlight.ts'
import { lineElementOf, useLinePicking } from './use-line-picking.ts'

const SIGNS = { added: '+', removed: '−', context: '', gap: '' }

/** Comments on a diff's lines. */
export interface Annotations {
  /** What is shown below each line. */
  below: ReadonlyMap<DiffLine, ReactNode>
  marked: ReadonlySet<DiffLine>
  /** A line that is mounted at once, because it is about to be scrolled to. */
  eager?: DiffLine
  onPick(lines: DiffLine[], isExtension: boolean): void
}

interface Props extends Excerpt {
  lines: FoldedLine[]
  path: string
  /** `fragment` has no line numbers, since a tool call states none. */
  layout: 'unified' | 'split' | 'fragment'
  expand?: Expand
  /** The context menu of a line. */
  menu?(line: DiffLine): MenuGroups
  annotations?: Annotations
}

export const Diff = memo(function Diff({
  lines,
  path,
  layout,
  expand,
  menu,
  annotations,
  ...excerpt
}: Props): ReactNode {
  const texts = useMemo(() => lines.map(({ type, text }) => (type === 'gap' ? '' : text.replace(/\r$/, ''))), [lines])
  const rows = useMemo(() => splitRows(lines), [lines])
  const partners = useMemo(
    () => new Map(rows.flatMap(({ left, right }) => [[left, right] as const, [right, left] as const])),
    [rows],
  )
  const tokens = useHighlight(texts.join('\n'), path)
  const { isPicked, ...picking } = useLinePicking(lines, annotations?.onPick) ?? {}
  const below = (index = -1): ReactNode => annotations?.below.get(lines[index] as DiffLine)
  const eager = annotations?.eager ? lines.indexOf(annotations.eager) : -1

  function onContextMenu(event: MouseEvent): void {
    const line = lines[Number(lineElementOf(event)?.dataset.index)]
    if (line && menu && !isOnSelection(event)) openMenu(anchorAtPointer(event), menu(line))
  }
  const common = { className: annotations ? 'diff commentable' : 'diff', onContextMenu, ...picking }

  function cell(index: number | undefined, numbers: readonly ('before' | 'after')[]): ReactNode {
    const line = index === undefined ? undefined : lines[index]
    if (index === undefined || !line) return <div className="line absent" />
    if (line.type === 'gap')
      return (
        <div className="line gap">
          {line.fold && expand ? <FoldButtons fold={line.fold} expand={expand} /> : line.text}
        </div>
      )
    const text = texts[index] as string
    const partner = partners.get(index) ?? -1
    const onlyEndingDiffers = line.type !== 'context' && text === texts[partner] && line.text.endsWith('\r')
    const isMarked = isPicked?.(index) || annotations?.marked.has(line)
    return (
      <div className={`line is-${line.type}${isMarked ? ' is-marked' : ''}`} data-index={index}>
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
        eager={eager}
        {...common}
        {...excerpt}
        line={(index) => (
          <Fragment key={index}>
            {cell(index, layout === 'fragment' ? [] : ['before', 'after'])}
            {below(index)}
          </Fragment>
        )}
      />
    )
  return (
    <Lines
      texts={rows.map(({ left = -1, right = -1 }) => `${texts[left] ?? ''}\n${texts[right] ?? ''}`)}
      eager={rows.findIndex(({ left, right }) => left === eager || right === eager)}
      {...common}
      line={(index) => {
        const { left, right } = rows[index] ?? {}
        if (lines[left ?? -1]?.type === 'gap') return <div key={index}>{cell(left, [])}</div>
        return (
          <Fragment key={index}>
            <div className="halves">
              {cell(left, ['before'])}
              {cell(right, ['after'])}
            </div>
            {below(left)}
            {right !== left && below(right)}
          </Fragment>
        )
      }}
    />
  )
})
