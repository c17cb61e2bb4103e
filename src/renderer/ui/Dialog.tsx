import { X } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useId, useLayoutEffect, useRef } from 'react'
import { Button, IconButton } from './controls.tsx'
import { ErrorBoundary } from './ErrorBoundary.tsx'
import { ErrorNotice, Notice } from './notices.tsx'
import { useOpenDialogs, useWaitingToOpen } from './open-dialogs.ts'
import { unlessUnsaved, useUnsavedText } from './unsaved-text.ts'

interface Props {
  title: string
  size?: 'small' | 'medium' | 'large'
  /** Omit this while the dialog must stay open. */
  onClose?(): void
  closesOnOutsideClick?: boolean
  /** Called on Ctrl+Enter or ⌘Enter. */
  onConfirm?(): void
  footer?: ReactNode
  children: ReactNode
}

function DiscardQuestion({ onDiscard }: { onDiscard?(): void }): ReactNode {
  const actions = (
    <>
      <Button onClick={() => useUnsavedText.setState({ isAsking: false })}>Keep editing</Button>
      <Button onClick={onDiscard}>Discard</Button>
    </>
  )
  return (
    <Notice severity="warning" isAlert actions={actions}>
      What you typed is not saved.
    </Notice>
  )
}

/** Modal for as long as it is mounted. Focus starts on the element marked `data-focus`. */
export function Dialog(props: Props): ReactNode {
  const { title, size = 'small', onClose, closesOnOutsideClick, onConfirm, footer, children } = props
  const waiting = useWaitingToOpen(({ names }) => names)
  const unsaved = useUnsavedText()
  const dialog = useRef<HTMLDialogElement>(null)
  const messages = useRef<HTMLDivElement>(null)
  const titleId = useId()
  useLayoutEffect(() => {
    const element = dialog.current as HTMLDialogElement
    const slot = messages.current as HTMLElement
    element.showModal()
    element.querySelector<HTMLElement>('[data-focus]')?.focus()
    useOpenDialogs.setState((open) => [...open, slot], true)
    return () => {
      element.close()
      useOpenDialogs.setState((open) => open.filter((each) => each !== slot), true)
    }
  }, [])
  const requestClose = (): void => unlessUnsaved(() => onClose?.())
  function onKeyDown({ key, ctrlKey, metaKey }: KeyboardEvent): void {
    if (key === 'Enter' && (ctrlKey || metaKey)) onConfirm?.()
    else if (key === 'Escape' && unsaved.exists) requestClose()
  }
  return (
    <dialog
      ref={dialog}
      className={`dialog ${size}`}
      aria-labelledby={titleId}
      closedby={!onClose || unsaved.exists ? 'none' : closesOnOutsideClick ? 'any' : 'closerequest'}
      onClose={onClose}
      onKeyDown={onKeyDown}
    >
      <header className="bar">
        <h2 id={titleId} className="fill clip">
          {title}
        </h2>
        <IconButton icon={X} label="Close" disabled={!onClose} onClick={requestClose} />
      </header>
      {unsaved.isAsking && <DiscardQuestion onDiscard={onClose} />}
      {waiting.length > 0 && (
        <Notice isAlert>
          Backtrail will open {new Intl.ListFormat('en-US').format(waiting)} when you close this dialog.
        </Notice>
      )}
      <div ref={messages} />
      <ErrorBoundary fallback={(message) => <ErrorNotice error={`This dialog cannot be shown: ${message}`} />}>
        {children}
      </ErrorBoundary>
      {footer && <footer className="bar">{footer}</footer>}
    </dialog>
  )
}
