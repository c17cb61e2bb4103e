// One tooltip for the whole window. An element gets it from a `data-tooltip` attribute, so that a row in a long list
// needs no component or listener of its own.
import './floating.css'
import { flip, offset, shift, useFloating } from '@floating-ui/react'
import { type ReactNode, useEffect, useLayoutEffect } from 'react'
import { create } from 'zustand'

const DELAY_MS = 450
const LONGEST_TEXT = 1200
const ID = 'tooltip'

interface Shown {
  element: HTMLElement
  text: string
}

const useShown = create<Shown | null>(() => null)
let timer: ReturnType<typeof setTimeout> | undefined
let pointedAt: HTMLElement | null = null

function hide(): void {
  clearTimeout(timer)
  useShown.setState(null, true)
}

/** A tooltip that only repeats text which is on screen in full is not shown. */
function isOnScreenInFull(element: HTMLElement, text: string): boolean {
  return [element, ...element.querySelectorAll('*')].some(
    ({ textContent, clientWidth, scrollWidth, clientHeight, scrollHeight }) =>
      textContent === text && clientWidth > 0 && scrollWidth <= clientWidth && scrollHeight <= clientHeight + 1,
  )
}

function showSoon(element: HTMLElement | null): void {
  hide()
  if (!element) return
  timer = setTimeout(() => {
    const text = element.dataset.tooltip
    if (text && element.isConnected && !isOnScreenInFull(element, text)) useShown.setState({ element, text }, true)
  }, DELAY_MS)
}

/** Shows every tooltip in the focused control, or in the active row of the focused list. */
export function showTooltipsOfFocused(): void {
  const focused = document.activeElement as HTMLElement
  const element =
    document.getElementById(focused.getAttribute('aria-activedescendant') ?? '') ??
    focused.querySelector<HTMLElement>(':scope > [aria-current="true"]') ??
    focused
  const texts = [element, ...element.querySelectorAll<HTMLElement>('[data-tooltip]')].flatMap(
    ({ dataset }) => dataset.tooltip || [],
  )
  if (texts.length > 0) useShown.setState({ element, text: [...new Set(texts)].join('\n') }, true)
}

function listen(signal: AbortSignal): void {
  const options = { signal, capture: true, passive: true }
  const ownerOf = ({ target }: Event): HTMLElement | null =>
    target instanceof Element ? target.closest<HTMLElement>('[data-tooltip]') : null
  function onPointerOver(event: PointerEvent): void {
    const element = event.buttons === 0 ? ownerOf(event) : null
    if (element !== pointedAt) showSoon(element)
    pointedAt = element
  }
  function onFocus({ target }: FocusEvent): void {
    if (target instanceof HTMLElement && target.matches('[data-tooltip]:focus-visible')) showSoon(target)
  }
  document.addEventListener('pointerover', onPointerOver, options)
  document.addEventListener('focusin', onFocus, options)
  for (const name of ['pointerdown', 'keydown', 'focusout', 'wheel']) document.addEventListener(name, hide, options)
  document.documentElement.addEventListener('pointerleave', hide, { signal })
}

function Bubble({ element, text }: Shown): ReactNode {
  const { refs, floatingStyles } = useFloating({
    elements: { reference: element },
    strategy: 'fixed',
    middleware: [offset(6), flip(), shift({ padding: 6 })],
  })
  useLayoutEffect(() => {
    // As a popover it is in the top layer, and so is drawn above a modal dialog.
    refs.floating.current?.showPopover()
    element.setAttribute('aria-describedby', ID)
    const whenRemoved = new ResizeObserver(() => element.isConnected || hide())
    whenRemoved.observe(element)
    return () => {
      element.removeAttribute('aria-describedby')
      whenRemoved.disconnect()
    }
  }, [element, refs])
  return (
    <div
      ref={refs.setFloating}
      id={ID}
      role="tooltip"
      popover="manual"
      className="floating tooltip"
      style={floatingStyles}
    >
      {text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text}
    </div>
  )
}

export function Tooltip(): ReactNode {
  const shown = useShown()
  useEffect(() => {
    const listening = new AbortController()
    listen(listening.signal)
    return () => listening.abort()
  }, [])
  return shown && <Bubble {...shown} />
}
