import { type RefObject, useLayoutEffect, useState } from 'react'

const MARGIN_PIXELS = 600

/**
 * Whether the element has ever been in or near the viewport. For one that starts in view, this is true before the first
 * paint.
 */
export function useWasNear(element: RefObject<Element | null>): boolean {
  const [wasNear, setNear] = useState(false)
  useLayoutEffect(() => {
    const target = element.current as Element
    if (wasNear) return
    const { top, bottom } = target.getBoundingClientRect()
    if (bottom >= 0 && top <= innerHeight) return setNear(true)
    const observer = new IntersectionObserver((entries) => setNear(entries.some((entry) => entry.isIntersecting)), {
      scrollMargin: `${MARGIN_PIXELS}px`,
    })
    observer.observe(target)
    return () => observer.disconnect()
  }, [element, wasNear])
  return wasNear
}
