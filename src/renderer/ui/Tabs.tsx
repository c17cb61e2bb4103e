import type { KeyboardEvent, ReactNode } from 'react'
import { focusSoon } from './focus.ts'

export interface Tab<Name> {
  name: Name
  label: string
  count?: number
  isAlarming?: boolean
}

interface Props<Name> {
  label: string
  tabs: readonly Tab<Name>[]
  current: Name
  onChange(name: Name): void
  /** Content shown beside the tabs. */
  extra?: ReactNode
  children: ReactNode
}

export function Tabs<Name extends string>({ label, tabs, current, onChange, extra, children }: Props<Name>): ReactNode {
  function onKeyDown(event: KeyboardEvent): void {
    const by = event.altKey ? undefined : { ArrowRight: 1, ArrowLeft: -1 }[event.key]
    const next = by && tabs.at((tabs.findIndex(({ name }) => name === current) + by) % tabs.length)
    if (!next) return
    event.preventDefault()
    onChange(next.name)
    focusSoon(`tab-${next.name}`)
  }
  return (
    <div className="column">
      <div className="bar tab-bar">
        <div role="tablist" aria-label={label} onKeyDown={onKeyDown}>
          {tabs.map(({ name, label, count, isAlarming }) => (
            <button
              key={name}
              id={`tab-${name}`}
              type="button"
              role="tab"
              aria-selected={name === current}
              tabIndex={name === current ? 0 : -1}
              // A click does not focus the tab, so that the arrow keys still control the player.
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => onChange(name)}
            >
              {label}{' '}
              {count ? (
                <span className={`count ${isAlarming ? 'failed' : ''}`}>{count.toLocaleString('en-US')}</span>
              ) : null}
            </button>
          ))}
        </div>
        {extra}
      </div>
      <div role="tabpanel" aria-labelledby={`tab-${current}`} className="column">
        {children}
      </div>
    </div>
  )
}
