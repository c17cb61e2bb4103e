import type { ReactNode } from 'react'
import { CommandButton } from '../commands/CommandButton.tsx'
import { EditorChoice } from '../paths/EditorChoice.tsx'
import { setTheme, toggleSwitch, usePreferences, useSwitch } from '../shell/preferences.ts'
import { Segmented, Switch } from '../ui/controls.tsx'
import { Scroller } from '../ui/Scroller.tsx'

const THEME_NAMES = [
  ['system', 'Follow the system'],
  ['light', 'Light'],
  ['dark', 'Dark'],
] as const

export function General(): ReactNode {
  const theme = usePreferences((preferences) => preferences.theme)
  const isMuted = useSwitch('muted')
  const showsCosts = useSwitch('costs')
  const showsTimes = useSwitch('times')
  return (
    <Scroller label="General settings" className="settings-form">
      <section>
        <h2>Theme</h2>
        <Segmented label="Theme" value={theme} options={THEME_NAMES} onChange={setTheme} />
      </section>
      <section>
        <h2>Text size</h2>
        <div className="actions">
          <CommandButton command="zoomOut" />
          <CommandButton command="zoomReset" />
          <CommandButton command="zoomIn" />
        </div>
      </section>
      <section>
        <h2>Editor</h2>
        <EditorChoice />
      </section>
      <section>
        <h2>Graph</h2>
        <Switch label="Show the cost of each step" isOn={showsCosts} onChange={() => toggleSwitch('costs')} />
        <Switch label="Show the duration of each step" isOn={showsTimes} onChange={() => toggleSwitch('times')} />
      </section>
      <section>
        <h2>Notifications</h2>
        <Switch
          label="Notify me when an agent stops or waits for me"
          isOn={!isMuted}
          onChange={() => toggleSwitch('muted')}
        />
      </section>
      <section>
        <h2>Keyboard</h2>
        <div className="actions">
          <CommandButton command="shortcuts" showsKeys />
          <CommandButton command="palette" showsKeys />
        </div>
      </section>
    </Scroller>
  )
}
