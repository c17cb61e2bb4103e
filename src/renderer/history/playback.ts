// Plays the cursor's branch, a node at a time.
import { create } from 'zustand'
import type { Cursor } from '../../shared/views.ts'
import { currentHistory, moveTo, useHistory } from './store.ts'

export const SPEEDS = [0.5, 1, 2, 4, 8, 16]
/**
 * At 1× speed a step plays for its real duration, clamped to these bounds so that quick steps can be read and idle time
 * is skipped.
 */
const STEP_MS = { least: 400, most: 2500 }

export const usePlayer = create<{ isPlaying: boolean; speed: number }>(() => ({ isPlaying: false, speed: 2 }))

let timer: ReturnType<typeof setTimeout> | undefined

export function dwellMs({ x, nextX }: Pick<Cursor, 'x' | 'nextX'>, speed: number): number {
  return Math.max(STEP_MS.least, Math.min(STEP_MS.most, nextX - x)) / speed
}

function isAtEnd(): boolean {
  const { cursor, range } = currentHistory() ?? {}
  return !cursor || cursor.position >= (range?.to ?? cursor.length - 1)
}

function schedule(): void {
  clearTimeout(timer)
  const { isPlaying, speed } = usePlayer.getState()
  const cursor = currentHistory()?.cursor
  if (!isPlaying) return
  if (!cursor || isAtEnd()) pause()
  else timer = setTimeout(step, dwellMs(cursor, speed), 1)
}

usePlayer.subscribe(schedule)
useHistory.subscribe(({ open, opening }, before) => {
  if (opening !== null) pause()
  else if (open?.cursor?.node.id !== before.open?.cursor?.node.id) schedule()
})

export function step(by: number): Promise<void> {
  return moveTo(({ position }) => ({ position: position + by }))
}

export function pause(): void {
  if (usePlayer.getState().isPlaying) usePlayer.setState({ isPlaying: false })
}

export async function togglePlay(): Promise<void> {
  if (usePlayer.getState().isPlaying) return pause()
  if (isAtEnd()) await moveTo({ position: currentHistory()?.range?.from ?? 0 })
  usePlayer.setState({ isPlaying: true })
}

export function changeSpeed(by: 1 | -1): void {
  usePlayer.setState(({ speed }) => ({ speed: SPEEDS[SPEEDS.indexOf(speed) + by] ?? speed }))
}
