import type { ReactNode } from 'react'
import { shortPath } from '../shell/preferences.ts'

/** A long path is truncated at its start, because its end is more informative. */
export function Location({ file, line = null }: { file: string; line?: number | null }): ReactNode {
  const text = `${shortPath(file)}${line === null ? '' : `:${line}`}`
  return (
    <code className="clip muted location" data-tooltip={text}>
      <bdi>{text}</bdi>
    </code>
  )
}
