import { X } from 'lucide-react'
import { type ReactNode, useId, useLayoutEffect, useRef } from 'react'
import { IconButton } from './controls.tsx'
import { useOpenDialogs } from './open-dialogs.ts'

interface Props {
  title: string
  size?: 'small' | 'medium' | 'large'
  /** Omit this while the dialog must stay open. */
  onClose?(): void
  /** Called on Ctrl+Enter or ⌘Enter. */
  onConfirm?(): void
  footer?: ReactNode
  children: ReactNode
}

/** Modal for as long as it is mounted. Focus starts on the element marked `data-focus`. */
export function Dialog({ title, size = 'small', onClose, onConfirm, footer, children }: Props): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null)
  const titleId = useId()
  useLayoutEffect(() => {
    const element = dialog.current as HTMLDialogElement
    element.showModal()
    element.querySelector<HTMLElement>('[data-focus]')?.focus()
    useOpenDialogs.setState((count) => count + 1)
    return () => {
      element.close()
      useOpenDialogs.setState((count) => count - 1)
    }
  }, [])
  return (
    <dialog
      ref={dialog}
      className={`dialog ${size}`}
      aria-labelledby={titleId}
      closedby={onClose ? 'closerequest' : 'none'}
      onClose={onClose}
      onKeyDown={({ key, ctrlKey, metaKey }) => key === 'Enter' && (ctrlKey || metaKey) && onConfirm?.()}
    >
      <header className="bar">
        <h2 id={titleId} className="fill clip">
          {title}
        </h2>
        <IconButton icon={X} label="Close" disabled={!onClose} onClick={onClose} />
      </header>
      {children}
      {footer && <footer className="bar">{footer}</footer>}
    </dialog>
  )
}
