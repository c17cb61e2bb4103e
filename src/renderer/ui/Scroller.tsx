import { type ComponentProps, type ReactNode, useImperativeHandle, useLayoutEffect, useRef } from 'react'
import { useScrollMemory } from './scroll-memory.ts'

/** Content arrives after its pane mounts, so this scrolls again as it arrives, until `top` is reached. */
function scrollWhenFilled(element: HTMLElement, top: number): () => void {
  const observer = new MutationObserver(scroll)
  const stop = (): void => observer.disconnect()
  function scroll(): void {
    element.scrollTop = top
    if (element.scrollTop >= top - 1) stop()
  }
  observer.observe(element, { childList: true, subtree: true })
  for (const input of ['wheel', 'pointerdown', 'keydown']) addEventListener(input, stop, { once: true, passive: true })
  scroll()
  return stop
}

/** A pane that scrolls, by keyboard too. */
export function Scroller(props: ComponentProps<'section'> & { label: string }): ReactNode {
  const { label, className = '', ref, onScroll, ...rest } = props
  const element = useRef<HTMLElement>(null)
  const { restored, note } = useScrollMemory(label)
  useImperativeHandle(ref, () => element.current as HTMLElement, [])
  useLayoutEffect(() => restored && scrollWhenFilled(element.current as HTMLElement, restored.top), [restored])
  return (
    <section
      ref={element}
      className={`scroller ${className}`}
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling region must take focus to be scrolled by keys
      tabIndex={0}
      onScroll={(event) => {
        note({ top: event.currentTarget.scrollTop })
        onScroll?.(event)
      }}
      {...rest}
    />
  )
}
