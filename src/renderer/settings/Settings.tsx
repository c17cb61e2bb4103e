import './settings.css'
import type { ReactNode } from 'react'
import { ForkSettings } from '../fork/ForkSettings.tsx'
import { SETTINGS_SECTIONS, type SettingsSection, showSettings } from '../history/pages.ts'
import { StorageSettings } from '../keeping/StorageSettings.tsx'
import { RecorderSettings } from '../recorder/RecorderSettings.tsx'
import { PastRestores } from '../restore/PastRestores.tsx'
import { PageHeader } from '../shell/PageHeader.tsx'
import { Tabs } from '../ui/Tabs.tsx'
import { PriceSettings } from '../usage/PriceSettings.tsx'
import { General } from './General.tsx'
import { OpenedFolders } from './OpenedFolders.tsx'

const SECTIONS: Record<SettingsSection, { label: string; Content(): ReactNode }> = {
  general: { label: 'General', Content: General },
  recorder: { label: 'Recorder', Content: RecorderSettings },
  storage: { label: 'Storage', Content: StorageSettings },
  prices: { label: 'Prices', Content: PriceSettings },
  folders: { label: 'Opened folders', Content: OpenedFolders },
  restores: { label: 'Past restores', Content: PastRestores },
  forks: { label: 'Forks', Content: ForkSettings },
}

const TABS = SETTINGS_SECTIONS.map((name) => ({ name, label: SECTIONS[name].label }))

export function Settings({ section }: { section: SettingsSection }): ReactNode {
  const { Content } = SECTIONS[section]
  return (
    <div className="column settings">
      <PageHeader title="Settings" />
      <Tabs label="Settings" tabs={TABS} current={section} onChange={showSettings}>
        <Content />
      </Tabs>
    </div>
  )
}
