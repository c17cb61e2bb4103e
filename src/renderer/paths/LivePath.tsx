import type { ComponentProps, ReactNode } from 'react'
import type { FileTarget } from '../../shared/opening-files.ts'
import { openMenu } from '../ui/Menu.tsx'
import { menuHandlers, pathMenu } from './path-menu.ts'

/** A path in a text or a heading. It takes focus, so that the keyboard can open its menu. */
export function LivePath({
  target,
  isFolder,
  ...rest
}: ComponentProps<'code'> & { target: FileTarget; isFolder?: boolean }): ReactNode {
  const handlers = menuHandlers((anchor) => openMenu(anchor, pathMenu(target, isFolder)))
  return <code {...{ tabIndex: 0, ...handlers, ...rest }} />
}
