import { type ReactNode, useMemo } from 'react'
import { Group, Panel, Separator } from 'react-resizable-panels'
import { call } from '../bridge.ts'
import { usePreferences } from './preferences.ts'

interface Props {
  /** The key that the divider's position is saved under. */
  name: string
  label: string
  /** The first pane's percentage, until the user moves the divider. */
  defaultPercent: number
  minSizes: [number, number]
  /** Either pane may be false, and the other then fills the space. */
  first: ReactNode
  second: ReactNode
}

export function Split({ name, label, defaultPercent, minSizes, first, second }: Props): ReactNode {
  const isDivided = Boolean(first && second)
  // biome-ignore lint/correctness/useExhaustiveDependencies: it is read again each time that the divider comes back
  const initial = useMemo(() => usePreferences.getState().panes[name] ?? defaultPercent, [name, isDivided])
  function remember(size: number): void {
    usePreferences.setState(({ panes }) => ({ panes: { ...panes, [name]: size } }))
    void call('rememberPane', name, size)
  }
  return (
    <div className="split">
      <Group
        onLayoutChanged={(layout, { isUserInteraction }) =>
          isUserInteraction && isDivided && remember(layout[`${name}-pane`] ?? defaultPercent)
        }
      >
        {first && (
          <Panel id={`${name}-pane`} defaultSize={`${isDivided ? initial : 100}%`} minSize={minSizes[0]}>
            {first}
          </Panel>
        )}
        {isDivided && <Separator className="divider" aria-label={label} />}
        {second && (
          <Panel id={`${name}-rest`} minSize={minSizes[1]}>
            {second}
          </Panel>
        )}
      </Group>
    </div>
  )
}
