import { Copy } from 'lucide-react'
import type { ReactNode } from 'react'
import { copy } from '../shell/messages.ts'
import { IconButton } from '../ui/controls.tsx'

/** Appears while its parent is hovered, or it has focus. `what` ends the sentence "Copy …". */
export function CopyButton({ what, text }: { what: string; text(): string }): ReactNode {
  return (
    <IconButton
      icon={Copy}
      label={`Copy ${what}`}
      className="icon-button copy"
      onClick={(event) => {
        // In the conversation, a click on a step also moves the cursor there.
        event.stopPropagation()
        void copy(text(), what)
      }}
    />
  )
}
