import type { ReactNode } from 'react'
import { call } from '../bridge.ts'
import { CommandButton } from '../commands/CommandButton.tsx'
import { filterLibrary } from '../library/store.ts'
import { showStatus } from '../shell/messages.ts'
import { baseName, shortPath, usePreferences } from '../shell/preferences.ts'
import { Button } from '../ui/controls.tsx'
import { Scroller } from '../ui/Scroller.tsx'

async function forgetPlace(place: string): Promise<void> {
  filterLibrary({ places: null })
  await call('forgetPlace', place)
  showStatus(`Forgot ${shortPath(place)}. Nothing in it was changed.`, {
    label: 'Undo',
    run: () => call('rememberPlaceAgain'),
  })
}

export function OpenedFolders(): ReactNode {
  const places = usePreferences((preferences) => preferences.places)
  return (
    <Scroller label="Opened folders" className="settings-form">
      <p className="muted">
        Backtrail always reads the agents’ own folders. It also reads each folder or file that you have opened or
        dropped, until you forget it here.
      </p>
      <ul className="settings-list" aria-label="Folders and files">
        {places.map((place) => (
          <li key={place}>
            <strong className="clip">{baseName(place)}</strong>
            <span className="minor clip fill" data-tooltip={place}>
              {shortPath(place)}
            </span>
            <Button aria-label={`Forget ${baseName(place)}`} onClick={() => forgetPlace(place)}>
              Forget
            </Button>
          </li>
        ))}
      </ul>
      <div className="actions">
        <CommandButton command="openFolder" />
        <CommandButton command="openFile" />
        <CommandButton command="openExample" />
      </div>
    </Scroller>
  )
}
