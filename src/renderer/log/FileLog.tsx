// Lists every change to one file or folder, newest first, and shows the selected change beside the list.
import { UnreadableHistories } from '../library/UnreadableHistories.tsx'
import './log.css'
import { Fragment, type ReactNode } from 'react'
import type { LogEntry, LogTarget } from '../../shared/file-log.ts'
import { counted, formatMinute } from '../../shared/format.ts'
import type { LibraryEntry } from '../../shared/library.ts'
import { CommandButton } from '../commands/CommandButton.tsx'
import { showLog } from '../history/pages.ts'
import { openHistory } from '../history/store.ts'
import { SourceIcon } from '../library/SourceIcon.tsx'
import { useLibrary } from '../library/store.ts'
import { useLibraryVersion } from '../library/use-library-version.ts'
import { Welcome } from '../library/Welcome.tsx'
import { pathMenu } from '../paths/path-menu.ts'
import { PageHeader } from '../shell/PageHeader.tsx'
import { baseName, shortPath } from '../shell/preferences.ts'
import { Button, Segmented } from '../ui/controls.tsx'
import { openMenu } from '../ui/Menu.tsx'
import { Empty, Pending } from '../ui/notices.tsx'
import { useCall } from '../ui/use-call.ts'
import { clampIndex, type RowView, VirtualList } from '../ui/VirtualList.tsx'
import { LogBlame } from './LogBlame.tsx'
import { LoggedChange } from './LoggedChange.tsx'
import { logEntryId, useLog } from './store.ts'

const ENTRY_HEIGHT = 64
const MOST_FOLDERS = 4
const VIEWS = [
  ['changes', 'Changes'],
  ['blame', 'Blame'],
] as const

function viewOf(entry: LogEntry, history: LibraryEntry | undefined, asked: string): RowView {
  const { time, change, unsure, file, prompt, label } = entry
  const content = (
    <>
      <div className="entry-line">
        <span className={change}>{unsure ? 'possibly modified' : change}</span>
        <span className="fill clip mono">{file !== asked && baseName(file)}</span>
        <span className="minor">{time !== null && formatMinute(time)}</span>
      </div>
      <div className="clip entry-prompt">{prompt?.label ?? label}</div>
      <div className="entry-line">
        <span className="minor fill clip">{history?.title}</span>
        {history && <SourceIcon source={history.source} />}
      </div>
    </>
  )
  return { content, className: 'log-entry', title: `${file}\n${prompt?.label ?? label}` }
}

/** Shows a path's parent folders as links to their own logs. */
function Folders({ path }: { path: string }): ReactNode {
  const all = [...path.matchAll(/[^\\/]+(?=[\\/].)/g)].map((match) => path.slice(0, match.index + match[0].length))
  const folders = all.slice(Math.max(0, all.map(shortPath).indexOf('~'))).slice(-MOST_FOLDERS)
  return (
    <span className="folders mono">
      {folders.map((folder, index) => (
        <Fragment key={folder}>
          <Button className="link" data-tooltip={`Changes in ${folder}`} onClick={() => showLog({ path: folder })}>
            {index === 0 ? shortPath(folder) : baseName(folder)}
          </Button>
          {path.charAt(folder.length)}
        </Fragment>
      ))}
    </span>
  )
}

export function FileLog({ target, wasDropped }: { target: LogTarget; wasDropped: boolean }): ReactNode {
  const { value: log, error } = useCall('fileLog', [target], useLibraryVersion())
  const picked = useLog((state) => state.picked)
  const view = useLog((state) => state.view)
  const histories = useLibrary((library) => library.entries)
  if (!log) return <Pending error={error} />
  const { path, entries, failures } = log
  if (entries.length === 0 && wasDropped) return <Welcome />

  const active = Math.max(
    0,
    entries.findIndex((entry) => logEntryId(entry) === picked),
  )
  const entry = entries[active]
  const pick = (index: number): void => useLog.setState({ picked: logEntryId(entries[index] as LogEntry) })
  const [newest, ...older] = entries
  // The log of a folder lists the files below it.
  const isFile = newest !== undefined && newest.change !== 'deleted' && baseName(newest.file) === baseName(path)
  const back = (
    <span className="crumb">
      <CommandButton command="changedFiles" className="link">
        Files
      </CommandButton>
    </span>
  )
  return (
    <div className="column">
      <PageHeader title={baseName(path)} before={back}>
        <Folders path={path} />
        <span>
          {counted(entries.length, 'change')} in{' '}
          {counted(new Set(entries.map(({ key }) => key)).size, 'history', 'histories')}
        </span>
      </PageHeader>
      <UnreadableHistories failures={failures} />
      {isFile && (
        <div className="bar">
          <Segmented
            label="View of the file"
            value={view}
            options={VIEWS}
            onChange={(next) => useLog.setState({ view: next })}
          />
        </div>
      )}
      {isFile && view === 'blame' ? (
        <LogBlame key={path} entries={[newest, ...older]} />
      ) : entry ? (
        <div className="side-by-side file-log">
          <div className="column">
            <VirtualList
              id="file-log"
              label="Changes to the file"
              count={entries.length}
              active={active}
              rowHeight={ENTRY_HEIGHT}
              row={(index) => viewOf(entries[index] as LogEntry, histories.get(entries[index]?.key ?? ''), path)}
              onMove={(by) => pick(clampIndex(active + by, entries.length))}
              onPick={pick}
              onMenu={(index, anchor) => {
                const { key, path: own } = entries[index] as LogEntry
                pick(index)
                openMenu(anchor, pathMenu({ key, path: own }))
              }}
              onEnter={() => openHistory(entry.key, entry.node)}
            />
          </div>
          <LoggedChange key={logEntryId(entry)} entry={entry} />
        </div>
      ) : (
        <Empty title="No history is known to have changed it">A script may change a file without naming it.</Empty>
      )}
    </div>
  )
}
