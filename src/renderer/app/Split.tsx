import { type ReactNode, useMemo } from 'react'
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
  /** Either may be false, and the other then takes all the room. */
  first: ReactNode
  second: ReactNode
}

export function Split({ name, label, share, least, first, second }: Props): ReactNode {
  const isDivided = Boolean(first && second)
  // biome-ignore lint/correctness/useExhaustiveDependencies: it is read again each time that the divider comes back
  const initial = useMemo(() => usePreferences.getState().panes[name] ?? share, [name, isDivided])
  function remember(size: number): void {
    usePreferences.setState(({ panes }) => ({ panes: { ...panes, [name]: size } }))
    void call('rememberPane', name, size)
  }
  return (
    <div className="split">
      <Group
        onLayoutChanged={(layout, { isUserInteraction }) =>
          isUserInteraction && isDivided && remember(layout[`${name}-pane`] ?? share)
        }
      >
        {first && (
          <Panel id={`${name}-pane`} defaultSize={`${isDivided ? initial : 100}%`} minSize={least[0]}>
            {first}
          </Panel>
        )}
        {isDivided && <Separator className="divider" aria-label={label} />}
        {second && (
          <Panel id={`${name}-rest`} minSize={least[1]}>
            {second}
          </Panel>
        )}
      </Group>
    </div>
  )
}
