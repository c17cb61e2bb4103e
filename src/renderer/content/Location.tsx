import type { ReactNode } from 'react'
import type { FileTarget } from '../../shared/opening-files.ts'
import { LivePath } from '../paths/LivePath.tsx'
import { shortPath } from '../shell/preferences.ts'

interface Props {
  file: string
  line?: number | null
  /** Gives the path its own menu. A path in a row or a header that has the menu does not need it. */
  target?: FileTarget
  isFolder?: boolean
}

/** A long path is truncated at its start, because its end is more informative. */
export function Location({ file, line = null, target, isFolder }: Props): ReactNode {
  const text = `${shortPath(file)}${line === null ? '' : `:${line}`}`
  const props = { className: 'clip muted location', 'data-tooltip': text, children: <bdi>{text}</bdi> }
  return target ? <LivePath target={target} isFolder={isFolder} {...props} /> : <code {...props} />
}
