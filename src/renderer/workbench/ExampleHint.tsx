import type { ReactNode } from 'react'
import { EXAMPLE_START } from '../../shared/example.ts'
import { useOpenEntry } from '../history/entry.ts'
import { setSwitch, useSwitch } from '../shell/preferences.ts'
import { Button } from '../ui/controls.tsx'
import { focusSoon } from '../ui/focus.ts'
import { Notice } from '../ui/notices.tsx'

function dismiss(): void {
  setSwitch('exampleHintSeen', true)
  focusSoon('steps')
}

export function ExampleHint(): ReactNode {
  const { example, id } = useOpenEntry()
  const isSeen = useSwitch('exampleHintSeen')
  if (!example || id !== EXAMPLE_START.history || isSeen) return null
  return (
    <aside className="example-hint" aria-label="Hint">
      <Notice actions={<Button onClick={dismiss}>Got it</Button>}>
        In this example a test fails (✕), an edit fixes it, and a rewound prompt leaves a branch. Click a step to see
        its diff or output. <strong>Restore to here…</strong> is safe to try: it writes to a scratch folder.
      </Notice>
    </aside>
  )
}
