import type { ComponentProps, ReactNode } from 'react'

/** A pane that scrolls, by keyboard too. */
export function Scroller({ label, className = '', ...rest }: ComponentProps<'section'> & { label: string }): ReactNode {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling region must take focus to be scrolled by keys
  return <section className={`scroller ${className}`} aria-label={label} tabIndex={0} {...rest} />
}
