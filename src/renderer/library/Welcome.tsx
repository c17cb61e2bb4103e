import { FolderDown, FolderSearch } from 'lucide-react'
import type { ReactNode } from 'react'
import { CommandButton } from '../commands/CommandButton.tsx'
import { shortPath } from '../shell/preferences.ts'
import { Scroller } from '../ui/Scroller.tsx'
import { useLibrary } from './store.ts'

/** Shown when the library is empty, and when the user opens a folder that holds no history. */
export function Welcome(): ReactNode {
  const emptyPlace = useLibrary((library) => library.emptyPlace)
  const sources = useLibrary((library) => library.sources)
  return (
    <Scroller label="Welcome" className="welcome">
      <div className="drop-zone">
        {emptyPlace === null ? <FolderDown /> : <FolderSearch />}
        <h1>{emptyPlace === null ? 'Drop a folder here' : `No history in ${shortPath(emptyPlace)}`}</h1>
        <p className="muted">
          {emptyPlace === null
            ? 'A project that an agent worked in, an agent’s own folder, one transcript, a bundle, or a file that an agent changed. Backtrail shows what happened and why it stopped, replays it, and puts the files back.'
            : 'It holds no agent’s history, and no history that Backtrail knows of worked in it or changed it.'}
        </p>
        <div className="actions">
          <CommandButton command="openFolder" className="primary" />
          <CommandButton command="openFile" />
          <CommandButton command="openExample" />
        </div>
      </div>
      <h2>{emptyPlace === null ? 'What Backtrail reads' : 'What Backtrail looked for'}</h2>
      <dl className="fields">
        {sources.map(({ name, lookedFor }) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{lookedFor}</dd>
          </div>
        ))}
      </dl>
    </Scroller>
  )
}
