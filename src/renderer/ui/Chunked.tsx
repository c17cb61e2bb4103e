// Renders lines that may wrap and so differ in height. Each chunk of lines mounts when it first comes near the
// viewport.
import { type ReactNode, useEffect, useRef, useState } from 'react'

const LINE_HEIGHT = 20
const LINES_PER_CHUNK = 80

interface Props {
  count: number
  line(index: number): ReactNode
  /** A line to mount at once, such as one with a match. */
  eager?: number
}

function Chunk({
  from,
  to,
  line,
  isEager,
}: {
  from: number
  to: number
  line: Props['line']
  isEager: boolean
}): ReactNode {
  const element = useRef<HTMLDivElement>(null)
  const [wasSeen, setSeen] = useState(false)
  const isMounted = isEager || wasSeen
  useEffect(() => {
    if (wasSeen || from === 0) return
    const observer = new IntersectionObserver((entries) => setSeen(entries.some((entry) => entry.isIntersecting)), {
      scrollMargin: '600px',
    })
    observer.observe(element.current as HTMLDivElement)
    return () => observer.disconnect()
  }, [wasSeen, from])
  return (
    <div ref={element} style={isMounted ? undefined : { height: (to - from) * LINE_HEIGHT }}>
      {isMounted && Array.from({ length: to - from }, (_, offset) => line(from + offset))}
    </div>
  )
}

export function Chunked({ count, line, eager = 0 }: Props): ReactNode {
  const chunks: ReactNode[] = []
  for (let from = 0; from < count; from += LINES_PER_CHUNK) {
    const to = Math.min(count, from + LINES_PER_CHUNK)
    chunks.push(
      <Chunk key={from} from={from} to={to} line={line} isEager={from === 0 || (eager >= from && eager < to)} />,
    )
  }
  return chunks
}
