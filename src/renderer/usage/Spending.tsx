// The chart of a period, with the series and the histories of the bar that is picked.
import { X } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import { counted, NO_PROJECT } from '../../shared/format.ts'
import { treeLocationsOf } from '../../shared/nesting.ts'
import { totalOf, UNKNOWN_MODEL, type UsageCell, valueIn } from '../../shared/usage.ts'
import { openHistory } from '../history/store.ts'
import { sourceName, useLibrary } from '../library/store.ts'
import { baseName, shortPath } from '../shell/preferences.ts'
import { Button } from '../ui/controls.tsx'
import { focusSoon } from '../ui/focus.ts'
import { StatusIcon } from '../ui/StatusIcon.tsx'
import { clampIndex } from '../ui/VirtualList.tsx'
import { Breakdown } from './Breakdown.tsx'
import { Chart, type ChartBar } from './Chart.tsx'
import { type DateRange, nameOfBar } from './periods.ts'
import { COLOURS, grouped, type Split, sizeOf } from './series.ts'
import { useUsage } from './store.ts'

const HEADINGS = { model: 'Models', project: 'Projects', source: 'Sources' }

function nameOfSeries(id: string, split: Split): string {
  if (split === 'source') return sourceName(id)
  return split === 'model' ? id || UNKNOWN_MODEL : id ? baseName(id) : NO_PROJECT
}

function Chip({ text, onClear }: { text: string; onClear(): void }): ReactNode {
  return (
    <Button className="chip" aria-label={`Clear ${text}`} onClick={onClear}>
      <span className="clip">{text}</span> <X />
    </Button>
  )
}

export function Spending({ cells, span }: { cells: UsageCell[]; span: DateRange }): ReactNode {
  const { split, measure, ...picked } = useUsage()
  const entries = useLibrary((library) => library.entries)
  const locations = useMemo(() => treeLocationsOf([...entries.values()]), [entries])
  const [moved, setMoved] = useState(0)

  const shown = useMemo(() => {
    const seriesOf = (cell: UsageCell): string => valueIn(cell, split, locations) ?? ''
    const colours = new Map(grouped(cells, seriesOf, measure).map(({ id }, at) => [id, Math.min(at, COLOURS - 1)]))
    const series = picked.series !== null && colours.has(picked.series) ? picked.series : null
    const isInSeries = (cell: UsageCell): boolean => series === null || seriesOf(cell) === series
    const byBar = Map.groupBy(cells, (cell) => valueIn(cell, span.unit, locations))
    const bars = span.bars.map((id): ChartBar => {
      const own = byBar.get(id)?.filter(isInSeries) ?? []
      const parts = [...Map.groupBy(own, (cell) => colours.get(seriesOf(cell)) ?? 0)]
        .map(([colour, some]) => ({ colour, size: sizeOf(totalOf(some), measure) }))
        .filter(({ size }) => size > 0)
      return { id, total: totalOf(own), parts: parts.sort((a, b) => a.colour - b.colour) }
    })
    const bar = picked.bar !== null && byBar.has(picked.bar) ? picked.bar : null
    const inBar = (bar !== null && byBar.get(bar)) || cells
    const histories = grouped(inBar.filter(isInSeries), ({ key }) => locations.get(key)?.root.key ?? key, measure)
    return { colours, series, bar, bars, keys: grouped(inBar, seriesOf, measure), histories }
  }, [cells, span, split, measure, locations, picked.bar, picked.series])
  const { colours, series, bar, bars, keys, histories } = shown

  function pick(change: { bar: string | null } | { series: string | null }): void {
    useUsage.setState(change)
    setMoved(0)
  }

  return (
    <>
      <Chart
        label={`${measure === 'cost' ? 'Cost' : 'Tokens'} by ${span.unit}`}
        bars={bars}
        measure={measure}
        picked={bar}
        onPick={(id) => pick({ bar: id })}
        onEnter={() => focusSoon('usage-histories')}
      />
      <div className="side-by-side usage-tables">
        <Breakdown
          id="usage-series"
          label={HEADINGS[split]}
          heading={<h2>{HEADINGS[split]}</h2>}
          groups={keys}
          active={keys.findIndex(({ id }) => id === series)}
          nameOf={({ id }) => ({
            title: split === 'project' && id ? shortPath(id) : nameOfSeries(id, split),
            content: (
              <>
                <span className={`swatch series-${colours.get(id)}`} />
                <span className="fill clip">{nameOfSeries(id, split)}</span>
              </>
            ),
          })}
          onMove={(index) => pick({ series: keys[index]?.id ?? null })}
          onPick={({ id }) => pick({ series: id === series ? null : id })}
        />
        <Breakdown
          id="usage-histories"
          label="Histories, with their subagents"
          heading={
            <>
              <h2>{counted(histories.length, 'history', 'histories')}</h2>
              {bar !== null && <Chip text={nameOfBar(bar, 'short')} onClear={() => pick({ bar: null })} />}
              {series !== null && <Chip text={nameOfSeries(series, split)} onClear={() => pick({ series: null })} />}
            </>
          }
          groups={histories}
          active={clampIndex(moved, histories.length)}
          nameOf={({ id, cells: own }) => {
            const { title = '', status = 'unknown', project = null } = entries.get(id) ?? {}
            const children = new Set(own.map(({ key }) => key).filter((key) => key !== id)).size
            const content = (
              <>
                <StatusIcon status={status} />
                <span className="clip">{title}</span>
                {children > 0 && <span className="badge">{counted(children, 'child', 'children')}</span>}
                <span className="fill" />
                <span className="minor clip usage-project">{project && baseName(project)}</span>
              </>
            )
            return { content, title }
          }}
          onMove={setMoved}
          onPick={({ id }) => openHistory(id)}
        />
      </div>
    </>
  )
}
