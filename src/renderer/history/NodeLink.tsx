import type { ReactNode } from 'react'
import { Button } from '../ui/controls.tsx'
import { moveTo } from './store.ts'

export function NodeLink({ node, children }: { node: string; children: string }): ReactNode {
  return (
    <Button className="link" data-tooltip={children} onClick={() => moveTo({ moment: node })}>
      {children}
    </Button>
  )
}
