import './header.css'
import type { ReactNode } from 'react'

interface Props {
  title: string
  before?: ReactNode
  /** The line under the title. */
  children?: ReactNode
}

export function PageHeader({ title, before, children }: Props): ReactNode {
  return (
    <header className="history-header">
      <div className="title-line">
        {before}
        <h1 className="clip" data-tooltip={title}>
          {title}
        </h1>
      </div>
      {children && <div className="facts">{children}</div>}
    </header>
  )
}
