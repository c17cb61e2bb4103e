import './library.css'
import type { ReactNode } from 'react'
import { useLibrary } from './store.ts'

/** The golden angle, in degrees. Stepping by it keeps any number of hues apart. */
const HUE_STEP = 137.5
const FIRST_HUE = 45

/** "CC" for Claude Code, "Co" for Codex. */
function monogramOf(name: string): string {
  const capitals = name.match(/[A-Z]/g) ?? []
  return capitals.length === 2 ? capitals.join('') : name.slice(0, 2)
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
      data-letters={monogramOf(name)}
    />
  )
}
