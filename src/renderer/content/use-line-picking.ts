// Picks lines of a diff by their numbers: with a click, a drag, or a Shift-click after a click.
import { type PointerEvent, useEffect, useEffectEvent, useState } from 'react'
import type { DiffLine } from '../../shared/diff.ts'

interface Drag {
  from: number
  to: number
  /** In the side-by-side layout, the type of the lines that are in the other column. */
  without?: DiffLine['type']
}

export interface LinePicking {
  isPicked(index: number): boolean
  onPointerDown(event: PointerEvent): void
  onPointerOver(event: PointerEvent): void
}

/** The element of the diff's line that an event is in. Its `data-index` is the line's index. */
export const lineElementOf = ({ target }: { target: EventTarget }): HTMLElement | null =>
  (target as Element).closest<HTMLElement>('.line[data-index]')

const covers = ({ from, to }: Drag, index: number): boolean =>
  index >= Math.min(from, to) && index <= Math.max(from, to)

/** `onPick` is told whether the lines extend those that were picked last. */
export function useLinePicking(
  lines: readonly DiffLine[],
  onPick: ((lines: DiffLine[], isExtension: boolean) => void) | undefined,
): LinePicking | undefined {
  const [drag, setDrag] = useState<Drag & { isExtension: boolean }>()
  const [anchor, setAnchor] = useState<DiffLine>()
  const isPicked = (index: number): boolean =>
    Boolean(drag && covers(drag, index) && lines[index]?.type !== drag.without)
  const finish = useEffectEvent((): void => {
    setDrag(undefined)
    onPick?.(
      lines.filter((_, index) => isPicked(index)),
      drag?.isExtension ?? false,
    )
  })
  const isDragging = drag !== undefined
  useEffect(() => {
    if (!isDragging) return
    const listening = new AbortController()
    addEventListener('pointerup', () => finish(), { signal: listening.signal })
    addEventListener('pointercancel', () => setDrag(undefined), { signal: listening.signal })
    return () => listening.abort()
  }, [isDragging])
  if (!onPick) return undefined

  return {
    isPicked,
    onPointerDown(event) {
      const element = lineElementOf(event)
      if (!element || event.button !== 0 || !(event.target as Element).closest('.number, .sign')) return
      event.preventDefault()
      const to = Number(element.dataset.index)
      const earlier = event.shiftKey && anchor ? lines.indexOf(anchor) : -1
      const column = element.parentElement?.matches('.halves') && (element.previousElementSibling ? 'removed' : 'added')
      if (earlier < 0) setAnchor(lines[to])
      setDrag({ from: earlier < 0 ? to : earlier, to, without: column || undefined, isExtension: earlier >= 0 })
    },
    onPointerOver(event) {
      const element = drag && lineElementOf(event)
      if (element) setDrag({ ...drag, to: Number(element.dataset.index) })
    },
  }
}
