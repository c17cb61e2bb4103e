import './library.css'
import type { ReactNode } from 'react'
import { useLibrary } from './store.ts'

/** The golden angle, in degrees. Stepping by it keeps any number of hues apart. */
const HUE_STEP = 137.5
const FIRST_HUE = 45

/** "CC" for Claude Code and "Co" for Codex. Copilot CLI starts like that earlier name, so it gets "Cp". */
function monogramOf(name: string, earlier: readonly { name: string }[]): string {
  const capitals = name.match(/[A-Z]/g) ?? []
  if (capitals.length === 2) return capitals.join('')
  const isTaken = earlier.some((other) => other.name.startsWith(name.slice(0, 2)))
  return name.charAt(0) + name.charAt(isTaken ? 2 : 1)
}

export function SourceIcon({ source }: { source: string }): ReactNode {
  const sources = useLibrary((library) => library.sources)
  const index = sources.findIndex((info) => info.source === source)
  const name = sources[index]?.name ?? source
  const style = { '--hue': FIRST_HUE + index * HUE_STEP } as Record<string, number>
  return (
    <span
      className="source-icon"
      role="img"
      aria-label={name}
      data-tooltip={name}
      style={style}
      data-letters={monogramOf(name, sources.slice(0, Math.max(0, index)))}
    />
  )
}
