import { FolderDown } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { openDropped } from '../bridge.ts'

/** Accepts files and folders that are dropped anywhere on the window. */
export function DropTarget(): ReactNode {
  const [isOver, setOver] = useState(false)
  useEffect(() => {
    const listening = new AbortController()
    const listen = (name: 'dragenter' | 'dragover' | 'dragleave' | 'drop', react: (event: DragEvent) => void): void =>
      window.addEventListener(
        name,
        (event) => {
          if (!event.dataTransfer?.types.includes('Files')) return
          event.preventDefault()
          react(event)
        },
        listening,
      )
    // Without a `dragenter` handler, a drop is refused if the row under the pointer has just changed.
    listen('dragenter', () => setOver(true))
    listen('dragover', () => setOver(true))
    listen('dragleave', ({ relatedTarget }) => setOver(relatedTarget !== null))
    listen('drop', ({ dataTransfer }) => {
      setOver(false)
      void openDropped([...(dataTransfer?.files ?? [])])
    })
    return () => listening.abort()
  }, [])
  return (
    isOver && (
      <div className="drop-target">
        <FolderDown />
        Drop to open
      </div>
    )
  )
}
