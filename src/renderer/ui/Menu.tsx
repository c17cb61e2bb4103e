// Context menus, and the menus of buttons. Only one is open at a time.
import './floating.css'
import {
  FloatingPortal,
  flip,
  offset,
  shift,
  useDismiss,
  useFloating,
  useInteractions,
  useListNavigation,
  useTypeahead,
} from '@floating-ui/react'
import { Check, Ellipsis, type LucideIcon } from 'lucide-react'
import {
  Fragment,
  type KeyboardEvent,
  type ReactNode,
  type SyntheticEvent,
  useLayoutEffect,
  useRef,
  useState,
} from 'react'
import { flushSync } from 'react-dom'
import { create } from 'zustand'
import { IconButton } from './controls.tsx'
import { keyed } from './keyed.ts'

export interface MenuItem {
  label: string
  /** The shortcut, as the user reads it. */
  keys?: string
  isChecked?: boolean
  run(): unknown
}

/** A menu's items, in groups. A line is drawn between groups, and empty groups are left out. */
export type MenuGroups = readonly (readonly MenuItem[])[]

/** Where a menu opens. It stays valid if the element is removed before the menu opens. */
export interface MenuAnchor {
  box: DOMRect
  /** Everything outside a modal dialog is inert, so a menu that is opened in one must be its child. */
  parent: HTMLElement
  /** The button that opened the menu. A click on it closes the menu again. */
  button?: Element
}

interface OpenMenu extends MenuAnchor {
  groups: MenuGroups
  focusedBefore: Element | null
}

const useOpenMenu = create<OpenMenu | null>(() => null)

export function anchorBelow(element: Element): MenuAnchor {
  return { box: element.getBoundingClientRect(), parent: element.closest('dialog') ?? document.body }
}

/** Returns the anchor for a `contextmenu` event, and keeps the system's own menu from opening. */
export function anchorAtPointer(event: SyntheticEvent & { clientX: number; clientY: number }): MenuAnchor {
  event.preventDefault()
  return { ...anchorBelow(event.currentTarget), box: new DOMRect(event.clientX, event.clientY, 0, 0) }
}

export const asksForMenu = ({ key, shiftKey }: KeyboardEvent): boolean =>
  key === 'ContextMenu' || (key === 'F10' && shiftKey)

export function openMenu(anchor: MenuAnchor, allGroups: MenuGroups): void {
  const groups = allGroups.filter((group) => group.length > 0)
  if (groups.length > 0) useOpenMenu.setState({ ...anchor, groups, focusedBefore: document.activeElement }, true)
}

export const isMenuOpen = (): boolean => useOpenMenu.getState() !== null

export function closeMenu(): void {
  const focusedBefore = useOpenMenu.getState()?.focusedBefore
  if (isMenuOpen()) flushSync(() => useOpenMenu.setState(null, true))
  if (focusedBefore instanceof HTMLElement) focusedBefore.focus({ preventScroll: true })
}

function MenuList({ box, groups, button }: OpenMenu): ReactNode {
  const items = groups.flat()
  const elements = useRef<(HTMLElement | null)[]>([])
  const labels = useRef(items.map(({ label }) => label))
  const [activeIndex, setActiveIndex] = useState<number | null>(null)
  const { refs, floatingStyles, context, isPositioned } = useFloating({
    open: true,
    onOpenChange: closeMenu,
    placement: 'bottom-start',
    strategy: 'fixed',
    middleware: [offset(2), flip(), shift({ padding: 6, crossAxis: true })],
  })
  const { getFloatingProps, getItemProps } = useInteractions([
    useDismiss(context, { escapeKey: false, outsidePress: ({ target }) => !button?.contains(target as Node) }),
    useListNavigation(context, { listRef: elements, activeIndex, onNavigate: setActiveIndex, loop: true }),
    useTypeahead(context, { listRef: labels, activeIndex, onMatch: setActiveIndex }),
  ])
  useLayoutEffect(() => refs.setPositionReference({ getBoundingClientRect: () => box }), [refs, box])
  useLayoutEffect(() => {
    if (isPositioned) refs.floating.current?.focus()
  }, [refs, isPositioned])
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Escape' && event.key !== 'Tab') return
    // Without this, Esc would also close the dialog that the menu is in.
    event.preventDefault()
    closeMenu()
  }
  function pick({ run }: MenuItem): void {
    // Focus goes back first, so that a dialog that the item opens returns it there.
    closeMenu()
    run()
  }
  return (
    <div
      ref={refs.setFloating}
      className="floating menu"
      style={floatingStyles}
      {...getFloatingProps({ role: 'menu', 'aria-label': 'Actions', tabIndex: -1, onKeyDown })}
    >
      {keyed(items).map(([key, item], index) => (
        <Fragment key={key}>
          {index > 0 && groups.some(([first]) => first === item) && <hr />}
          <button
            ref={(element) => {
              elements.current[index] = element
            }}
            type="button"
            {...getItemProps({
              role: item.isChecked === undefined ? 'menuitem' : 'menuitemcheckbox',
              'aria-checked': item.isChecked,
              tabIndex: index === (activeIndex ?? 0) ? 0 : -1,
              onClick: () => pick(item),
            })}
          >
            {item.isChecked && <Check />}
            <span className="fill clip">{item.label}</span>
            {item.keys && <kbd aria-hidden>{item.keys}</kbd>}
          </button>
        </Fragment>
      ))}
    </div>
  )
}

/** Draws the menu that is open. The app mounts it once. */
export function Menu(): ReactNode {
  const menu = useOpenMenu()
  return (
    menu && (
      <FloatingPortal root={menu.parent}>
        <MenuList {...menu} />
      </FloatingPortal>
    )
  )
}

interface MenuButtonProps {
  label: string
  icon?: LucideIcon
  /** Called when the menu opens. */
  groups(): MenuGroups
}

export function MenuButton({ label, icon = Ellipsis, groups }: MenuButtonProps): ReactNode {
  return (
    <IconButton
      icon={icon}
      label={label}
      aria-haspopup="menu"
      onMouseDown={(event) => event.preventDefault()}
      onClick={({ currentTarget: button }) =>
        isMenuOpen() ? closeMenu() : openMenu({ ...anchorBelow(button), button }, groups())
      }
    />
  )
}
