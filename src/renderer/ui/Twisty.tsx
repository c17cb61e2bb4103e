import { ChevronDown, ChevronRight } from 'lucide-react'
import type { KeyboardEvent, MouseEvent, ReactNode } from 'react'

const INDENT = 14
const DEEPEST_INDENT = 8

/** A tree row's indent and its arrow; `isOpen` is undefined for a leaf. */
export function Twisty({ depth, isOpen }: { depth: number; isOpen?: boolean }): ReactNode {
  return (
    <span className="twisty" style={{ marginLeft: Math.min(depth, DEEPEST_INDENT) * INDENT }}>
      {isOpen === undefined ? null : isOpen ? <ChevronDown /> : <ChevronRight />}
    </span>
  )
}

export function isOnTwisty({ target }: MouseEvent): boolean {
  return target instanceof Element && target.closest('.twisty') !== null
}

/** Left collapses an expanded row and Right expands a collapsed one. Otherwise the arrow keys control the player. */
export function foldOnArrow(event: KeyboardEvent, isOpen: boolean | undefined, toggle: () => void): void {
  if (isOpen === undefined || event.key !== (isOpen ? 'ArrowLeft' : 'ArrowRight')) return
  event.preventDefault()
  toggle()
}
