import { ArrowRight } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { CompareTarget } from '../../shared/ipc.ts'
import { call } from '../bridge.ts'
import { ChooseFolder } from '../content/ChooseFolder.tsx'
import { LayoutChoice } from '../content/DiffView.tsx'
import { splitLines } from '../content/Lines.tsx'
import { shortPath } from '../shell/preferences.ts'
import { Button } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { Empty, Notice, Pending } from '../ui/notices.tsx'
import { useCall } from '../ui/use-call.ts'
import { ComparedFiles, useSelectedFile } from './ComparedFiles.tsx'
import { type Moment, useFiles } from './store.ts'

const MOST_NOTES = 3

const describe = ({ node, side }: Moment): string => `${side === 'before' ? 'Before' : 'After'} “${node.label}”`

async function linesAt(key: string, { node, side }: Moment, path: string): Promise<string[]> {
  const { content } = await call('file', key, node.id, side, path, true)
  return content.type === 'text' ? splitLines(content.text) : []
}

function Comparison({ historyKey, from, to }: { historyKey: string; from: Moment; to: Moment | 'disk' }): ReactNode {
  const [justChosen, setJustChosen] = useState<string | null>(null)
  const project = useCall('projectFolder', to === 'disk' ? [historyKey] : null)
  const folder = justChosen ?? project.value?.chosen ?? null
  const needsFolder = folder === null ? project.value?.whyNeeded : undefined
  const isReady = to !== 'disk' || (project.value !== undefined && needsFolder === undefined)

  const target: CompareTarget = {
    from: { node: from.node.id, side: from.side },
    to: to === 'disk' ? to : { node: to.node.id, side: to.side },
    inChosenFolder: folder !== null,
  }
  const { value: comparison, error } = useCall('compare', isReady ? [historyKey, target] : null, folder ?? '')
  const selected = useSelectedFile(comparison?.files)
  const diff = useCall(
    'compareFile',
    selected.path === undefined ? null : [historyKey, target, selected.path, selected.isForced],
    folder ?? '',
  )

  const chooseFolder = async (): Promise<void> => setJustChosen((await call('chooseFolder', historyKey)) ?? justChosen)
  const close = (): void => useFiles.setState({ comparison: null })
  if (needsFolder)
    return (
      <Dialog title="Compare" size="small" onClose={close}>
        <ChooseFolder
          question="Which folder should this be compared with?"
          reason={needsFolder}
          onChoose={chooseFolder}
        />
      </Dialog>
    )

  const notes = comparison?.notes ?? []
  return (
    <Dialog title="Compare" size="large" onClose={close}>
      <div className="bar">
        <span className="clip compared">{describe(from)}</span>
        <ArrowRight role="img" aria-label="against" />
        <span className="clip compared">
          {to === 'disk' ? `The disk now${folder === null ? '' : `, in ${shortPath(folder)}`}` : describe(to)}
        </span>
        <span className="fill" />
        {to === 'disk' && <Button onClick={chooseFolder}>Choose another folder…</Button>}
        <LayoutChoice />
      </div>
      {notes.length > 0 && (
        <Notice>{`${notes.slice(0, MOST_NOTES).join('\n')}${notes.length > MOST_NOTES ? ` And ${notes.length - MOST_NOTES} more.` : ''}`}</Notice>
      )}
      {!comparison ? (
        <Pending error={project.error ?? error} />
      ) : comparison.files.length === 0 ? (
        <Empty title="No file differs" />
      ) : (
        <ComparedFiles
          files={comparison.files}
          selected={selected}
          diff={{ ...diff, path: diff.args?.[2] }}
          loadSource={(path) => linesAt(historyKey, from, path)}
        />
      )}
    </Dialog>
  )
}

export function CompareDialog(): ReactNode {
  const comparison = useFiles((files) => files.comparison)
  return comparison && <Comparison historyKey={comparison.key} from={comparison.from} to={comparison.to} />
}
