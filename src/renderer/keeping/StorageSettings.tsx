// What takes the space in Backtrail's own folder.
import './keeping.css'
import { Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { counted, formatBytes } from '../../shared/format.ts'
import type { KeptHistory, Storage } from '../../shared/keeping.ts'
import { openHistory } from '../history/store.ts'
import { sourceName } from '../library/store.ts'
import { useLibraryVersion } from '../library/use-library-version.ts'
import { shortPath } from '../shell/preferences.ts'
import { Button, Switch } from '../ui/controls.tsx'
import { Empty, Pending } from '../ui/notices.tsx'
import { useCall } from '../ui/use-call.ts'
import { clampIndex, type RowView, VirtualList } from '../ui/VirtualList.tsx'
import { askToForget, keepNow, setAutoKeep, useKeeping } from './store.ts'

function SpaceTable({ parts }: Pick<Storage, 'parts'>): ReactNode {
  const largest = Math.max(1, ...parts.map(({ bytes }) => bytes))
  return (
    <table className="parts" aria-label="Space">
      <tbody>
        {parts.map(({ name, about, bytes }) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            <td className="muted clip" data-tooltip={about}>
              {about}
            </td>
            <td className="share">
              <div style={{ width: `${(100 * bytes) / largest}%` }} />
            </td>
            <td className="size">{formatBytes(bytes)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  )
}

function viewOf({ title, source, isOnlyCopy, key, bytes }: KeptHistory): RowView {
  const content = (
    <>
      <span className="clip">{title}</span>
      {isOnlyCopy && <span className="badge name">only copy</span>}
      {key === null && <span className="badge warning">cannot be read</span>}
      <span className="fill" />
      <span className="minor">{sourceName(source)}</span>
      <span className="size">{formatBytes(bytes)}</span>
    </>
  )
  return { content, title }
}

function KeptHistoryList({ kept }: Pick<Storage, 'kept'>): ReactNode {
  const [picked, setPicked] = useState(0)
  const active = clampIndex(picked, kept.length)
  const { key = null, title = '' } = kept[active] ?? {}
  const open = (): unknown => key && openHistory(key)
  const forget = (): unknown => key && askToForget({ key, title })
  if (kept.length === 0) return <Empty title="Nothing is kept yet">Star a history, or keep them all.</Empty>
  return (
    <>
      <div className="bar">
        <h2 className="fill clip">{counted(kept.length, 'kept history', 'kept histories')}, largest first</h2>
        <Button disabled={!key} onClick={open}>
          Open
        </Button>
        <Button disabled={!key} onClick={forget}>
          <Trash2 /> Forget…
        </Button>
      </div>
      <VirtualList
        id="kept"
        label="Kept histories"
        count={kept.length}
        active={active}
        row={(index) => viewOf(kept[index] as KeptHistory)}
        onMove={(by) => setPicked(clampIndex(active + by, kept.length))}
        onPick={(index, { detail: clicks }) => (clicks === 2 ? open() : setPicked(index))}
        onEnter={open}
        onKeyDown={(event) => event.key === 'Delete' && forget()}
      />
    </>
  )
}

export function StorageSettings(): ReactNode {
  const version = useKeeping((keeping) => keeping.version)
  const { value: storage, error } = useCall('storage', [], `${version} ${useLibraryVersion()}`)
  const total = storage?.parts.reduce((sum, { bytes }) => sum + bytes, 0) ?? 0
  return (
    <div className="column storage">
      {storage ? (
        <>
          <div className="bar">
            <Switch
              label="Keep histories as they change"
              isOn={storage.auto}
              onChange={() => setAutoKeep(!storage.auto)}
            />
            <span className="fill" />
            <span className="minor clip">
              {formatBytes(total)} in {shortPath(storage.folder)}
            </span>
            <Button onClick={() => keepNow(null)}>Keep all now</Button>
          </div>
          <SpaceTable parts={storage.parts} />
          <KeptHistoryList kept={storage.kept} />
        </>
      ) : (
        <Pending error={error} />
      )}
    </div>
  )
}
