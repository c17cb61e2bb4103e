// The elements drawn over the timeline's canvas. Their positions are fractions of its width.
import { type ReactNode, useEffect, useRef } from 'react'
import { FINDING_NAMES } from '../../shared/findings.ts'
import { compactNumber, durationOf, formatDuration, formatTime } from '../../shared/format.ts'
import { describeTestRun, testsOf } from '../../shared/test-runs.ts'
import type { Cursor, Destination, IdleGap } from '../../shared/views.ts'
import { useFindings } from '../findings/store.ts'
import { CommitLines } from '../git/marks.tsx'
import { dwellMs, usePlayer } from '../history/playback.ts'
import { useOpen } from '../history/store.ts'
import { useCall } from '../ui/use-call.ts'

type FractionOf = (x: number) => number

const percent = (fraction: number): string => `${Math.max(-1, Math.min(2, fraction)) * 100}%`

export function Playhead({ cursor: { x, nextX }, fractionOf }: { cursor: Cursor; fractionOf: FractionOf }): ReactNode {
  const element = useRef<HTMLDivElement>(null)
  const { isPlaying, speed } = usePlayer()
  const left = percent(fractionOf(x))
  const nextLeft = percent(fractionOf(nextX))
  const duration = dwellMs({ x, nextX }, speed)
  useEffect(() => {
    if (!isPlaying) return
    const glide = element.current?.animate({ left: [left, nextLeft] }, { duration, fill: 'forwards' })
    return () => glide?.cancel()
  }, [isPlaying, left, nextLeft, duration])
  return <div ref={element} className="playhead" style={{ left }} />
}

export function Band({ from, to }: { from: number; to: number }): ReactNode {
  return <div className="band" style={{ left: percent(Math.min(from, to)), right: percent(1 - Math.max(from, to)) }} />
}

export function RangeBand({ fractionOf }: { fractionOf: FractionOf }): ReactNode {
  const { key, revision } = useOpen(({ info }) => info)
  const range = useOpen((open) => open.range)
  const first = useCall('seek', range && [key, range.leaf, { position: range.from }], revision).value
  const last = useCall('seek', range && [key, range.leaf, { position: range.to }], revision).value
  return range && first && last && <Band from={fractionOf(first.x)} to={fractionOf(last.nextX)} />
}

export function HoverPreview({
  at,
  fraction,
  fold,
}: {
  at: Destination
  fraction: number
  fold: IdleGap | undefined
}): ReactNode {
  const key = useOpen(({ info }) => info.key)
  const leaf = useOpen(({ cursor }) => cursor?.leaf ?? null)
  const node = useCall('seek', [key, leaf, at]).value?.node
  const findings = useFindings()
  if (!node) return null
  const tests = testsOf(node)
  const duration = durationOf(node)
  const facts = [
    node.time !== null && formatTime(node.time),
    duration !== null && formatDuration(duration),
    node.contextTokens && `${compactNumber(node.contextTokens)} tokens of context`,
    tests ? describeTestRun(tests) : node.outcome !== 'ok' && node.outcome,
    ...findings.map((finding) => finding.node === node.id && FINDING_NAMES[finding.kind]),
  ]
  return (
    <>
      <div className="hover-line" style={{ left: percent(fraction) }} />
      <div role="tooltip" className="hover-card" style={{ left: percent(fraction), translate: `${-fraction * 100}%` }}>
        <div className="clip">
          {fold === undefined
            ? node.label
            : `${fold.isWait ? 'Waited for you' : 'Idle'} for ${formatDuration(fold.idleMs)}`}
        </div>
        {fold === undefined && <div className="minor clip">{facts.filter(Boolean).join(' · ')}</div>}
        {fold === undefined && <CommitLines node={node.id} />}
        <div className="minor clip">Drag to select a range. Drag the playhead to scrub. The wheel zooms.</div>
      </div>
    </>
  )
}
