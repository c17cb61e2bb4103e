import './floating.css'
import {
  autoUpdate,
  FloatingFocusManager,
  FloatingPortal,
  flip,
  offset,
  shift,
  useClick,
  useDismiss,
  useFloating,
  useInteractions,
  useRole,
} from '@floating-ui/react'
import { type ComponentProps, type MouseEvent, type ReactNode, useState } from 'react'

interface Props {
  label: string
  className?: string
  /** Renders the button that opens the popover, with these props. */
  button(props: ComponentProps<'button'>): ReactNode
  /** A click on any button in the popover closes it. */
  closesOnClick?: boolean
  /** Which edge of the button the panel lines up with. */
  align?: 'start' | 'end'
  /** Mounted only while the popover is open. */
  children: ReactNode
}

/** A small panel below a button. Esc or a click outside closes it. */
export function Popover({ label, className = '', button, closesOnClick, align = 'end', children }: Props): ReactNode {
  const [isOpen, setOpen] = useState(false)
  const { refs, floatingStyles, context } = useFloating({
    open: isOpen,
    onOpenChange: setOpen,
    placement: `bottom-${align}`,
    strategy: 'fixed',
    middleware: [offset(4), flip(), shift({ padding: 8 })],
    whileElementsMounted: autoUpdate,
  })
  const { getReferenceProps, getFloatingProps } = useInteractions([
    useClick(context),
    useDismiss(context),
    useRole(context),
  ])
  function onClick({ target }: MouseEvent): void {
    if (closesOnClick && (target as Element).closest('button')) setOpen(false)
  }
  return (
    <>
      {button({ ref: refs.setReference, ...getReferenceProps() })}
      {isOpen && (
        <FloatingPortal>
          <FloatingFocusManager context={context} modal={false} initialFocus={refs.floating}>
            <div
              ref={refs.setFloating}
              className={`floating popover ${className}`}
              style={floatingStyles}
              {...getFloatingProps({ 'aria-label': label, onClick })}
            >
              {children}
            </div>
          </FloatingFocusManager>
        </FloatingPortal>
      )}
    </>
  )
}
