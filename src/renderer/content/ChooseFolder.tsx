import { type ReactNode, useEffect } from 'react'
import { Button } from '../ui/controls.tsx'
import { focusSoon } from '../ui/focus.ts'
import { Empty } from '../ui/notices.tsx'

interface Props {
  question: string
  /** Why the history's own project folder cannot be used. */
  reason: string
  onChoose(): void
}

/** Fills a dialog that cannot go on until the user has chosen a folder. */
export function ChooseFolder({ question, reason, onChoose }: Props): ReactNode {
  useEffect(() => focusSoon('choose-folder'), [])
  return (
    <Empty title={question}>
      {reason}
      <Button id="choose-folder" className="primary" onClick={onChoose}>
        Choose a folder…
      </Button>
    </Empty>
  )
}
