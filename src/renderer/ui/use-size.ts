import { type RefObject, useLayoutEffect, useState } from 'react'

export interface Size {
  width: number
  height: number
}

export function useSize(ref: RefObject<HTMLElement | null>): Size {
  const [size, setSize] = useState<Size>({ width: 0, height: 0 })
  useLayoutEffect(() => {
    const element = ref.current as HTMLElement
    function measure(): void {
      // `clientHeight` may be rounded up, which would leave the edge of a row out of view.
      const height = Math.min(element.clientHeight, Math.floor(element.getBoundingClientRect().height))
      setSize({ width: element.clientWidth, height })
    }
    const observer = new ResizeObserver(measure)
    observer.observe(element)
    measure()
    return () => observer.disconnect()
  }, [ref])
  return size
}
