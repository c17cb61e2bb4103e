// What moves over the timeline's canvas. Places are shares of its width.
import { type ReactNode, useEffect, useRef } from 'react'
import { compactNumber, durationOf, formatDuration, formatTime } from '../../shared/format.ts'
import type { Cursor, Destination, Fold } from '../../shared/views.ts'
import { useOpen } from '../history/store.ts'
import { dwellMs, usePlayer } from '../player/store.ts'
import { useCall } from '../ui/use-call.ts'

type ShareOf = (x: number) => number

const percent = (share: number): string => `${Math.max(-1, Math.min(2, share)) * 100}%`

export function Playhead({ cursor: { x, nextX }, shareOf }: { cursor: Cursor; shareOf: ShareOf }): ReactNode {
  const element = useRef<HTMLDivElement>(null)
  const { isPlaying, speed } = usePlayer()
  const left = percent(shareOf(x))
  const nextLeft = percent(shareOf(nextX))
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

export function RangeBand({ shareOf }: { shareOf: ShareOf }): ReactNode {
  const { key, revision } = useOpen(({ info }) => info)
  const range = useOpen((open) => open.range)
  const first = useCall('seek', range && [key, range.leaf, { position: range.from }], revision).value
  const last = useCall('seek', range && [key, range.leaf, { position: range.to }], revision).value
  return range && first && last && <Band from={shareOf(first.x)} to={shareOf(last.nextX)} />
}

export function HoverPreview({
  at,
  share,
  fold,
}: {
  at: Destination
  share: number
  fold: Fold | undefined
}): ReactNode {
  const key = useOpen(({ info }) => info.key)
  const leaf = useOpen(({ cursor }) => cursor?.leaf ?? null)
  const node = useCall('seek', [key, leaf, at]).value?.node
  if (!node) return null
  const duration = durationOf(node)
  const facts = [
    node.time !== null && formatTime(node.time),
    duration !== null && formatDuration(duration),
    node.contextTokens && `${compactNumber(node.contextTokens)} tokens of context`,
    node.outcome !== 'ok' && node.outcome,
  ]
  return (
    <>
      <div className="hover-line" style={{ left: percent(share) }} />
      <div role="tooltip" className="hover-card" style={{ left: percent(share), translate: `${-share * 100}%` }}>
        <div className="clip">
          {fold === undefined
            ? node.label
            : `${fold.isWait ? 'Waited for you' : 'Idle'} for ${formatDuration(fold.idleMs)}`}
        </div>
        {fold === undefined && <div className="minor clip">{facts.filter(Boolean).join(' · ')}</div>}
      </div>
    </>
  )
}
