import { type ReactNode, useState } from 'react'
import { Group, Panel, Separator } from 'react-resizable-panels'
import { call } from '../bridge.ts'
import { usePreferences } from './preferences.ts'

interface Props {
  /** What its size is remembered under. */
  name: string
  label: string
  /** The first pane's percentage, until the user moves the divider. */
  share: number
  least: [number, number]
  first: ReactNode
  second: ReactNode
}

export function Split({ name, label, share, least, first, second }: Props): ReactNode {
  const [initial] = useState(() => usePreferences.getState().panes[name] ?? share)
  function remember(size: number): void {
    usePreferences.setState(({ panes }) => ({ panes: { ...panes, [name]: size } }))
    void call('rememberPane', name, size)
  }
  return (
    <div className="split">
      <Group
        onLayoutChanged={(layout, { isUserInteraction }) =>
          isUserInteraction && remember(layout[`${name}-pane`] ?? share)
        }
      >
        <Panel id={`${name}-pane`} defaultSize={`${initial}%`} minSize={least[0]}>
          {first}
        </Panel>
        <Separator className="divider" aria-label={label} />
        <Panel minSize={least[1]}>{second}</Panel>
      </Group>
    </div>
  )
}
