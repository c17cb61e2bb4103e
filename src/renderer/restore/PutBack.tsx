import type { ReactNode } from 'react'
import type { Side } from '../../shared/views.ts'
import { Button } from '../ui/controls.tsx'
import { previewRestore } from './store.ts'

export const SIDE_WORDS: [Side, string][] = [
  ['before', 'Put back as before this step'],
  ['after', 'as after it'],
]

export function PutBack({ node, files }: { node: string; files: string[] }): ReactNode {
  return (
    <div className="put-back">
      {SIDE_WORDS.map(([side, words]) => (
        <Button key={side} onClick={() => previewRestore({ moment: node, side, files })}>
          {words}…
        </Button>
      ))}
    </div>
  )
}
