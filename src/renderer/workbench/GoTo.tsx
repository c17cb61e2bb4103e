import { type ReactNode, type SubmitEvent, useState } from 'react'
import { moveTo } from '../history/store.ts'
import { closeDialog } from '../shell/layout.ts'
import { Dialog } from '../ui/Dialog.tsx'
import { ErrorNotice } from '../ui/notices.tsx'
import { useAction } from '../ui/use-action.ts'

export function GoTo(): ReactNode {
  const [text, setText] = useState('')
  const { failure, run } = useAction()
  function go(event: SubmitEvent): void {
    event.preventDefault()
    void run(() => moveTo({ moment: text.trim() }).then(closeDialog))
  }
  return (
    <Dialog title="Go to" onClose={closeDialog} closesOnOutsideClick={text === ''}>
      <form className="stack padded" onSubmit={go}>
        <input
          data-focus
          aria-label="Step id or revspec"
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
        <span className="muted">
          Type a step’s id, or the start of it. For a document you can also type a revspec, such as <code>@head~2</code>{' '}
          or <code>@latest:NAME</code>.
        </span>
        <ErrorNotice error={failure} />
      </form>
    </Dialog>
  )
}
