import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { IconButton } from '../ui/controls.tsx'
import { closePage } from './pages.ts'

interface Props {
  title: string
  before?: ReactNode
  /** The line under the title. */
  children: ReactNode
}

export function PageHeader({ title, before, children }: Props): ReactNode {
  return (
    <header className="history-header">
      <div className="title-line">
        {before}
        <h1 className="clip" title={title}>
          {title}
        </h1>
        <span className="fill" />
        <IconButton icon={X} label="Close this view" onClick={closePage} />
      </div>
      <div className="facts">{children}</div>
    </header>
  )
}
