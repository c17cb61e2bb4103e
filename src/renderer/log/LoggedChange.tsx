// One change of a file's log: its prompt, its diff, and the ways to put it back.

import type { ReactNode } from 'react'
import type { LogEntry } from '../../shared/file-log.ts'
import type { HistoryInfo, Side } from '../../shared/views.ts'
import { FileSection } from '../changes/FileSection.tsx'
import { Blocks } from '../content/Blocks.tsx'
import { LayoutChoice } from '../content/DiffView.tsx'
import { useDiffLayout } from '../content/diff-layout.ts'
import { Source } from '../files/Source.tsx'
import { openHistory } from '../history/store.ts'
import { useLibrary } from '../library/store.ts'
import { preview } from '../restore/store.ts'
import { Button } from '../ui/controls.tsx'
import { ErrorNotice, Notice, Pending } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { useCall } from '../ui/use-call.ts'

const NO_CONTENT = 'This source keeps no copies of files, so a change can only be reverted.'

interface Props {
  entry: LogEntry
}

/** Shows a change that has no earlier content to be compared with, such as the first stored version. */
function ChangeWithoutDiff({ entry: { key, node, path }, info }: Props & { info: HistoryInfo }): ReactNode {
  const { value: file, error } = useCall('file', info.files && [key, node, 'after', path, false])
  const content = file?.content
  return (
    <>
      <Notice>The record shows no difference in the file across this step.</Notice>
      <ErrorNotice error={error} />
      {content?.type === 'text' && <Source text={content.text} path={path} history={key} />}
    </>
  )
}

function ChangeDetails({ entry, info }: Props & { info: HistoryInfo }): ReactNode {
  const { key, node, path, prompt, label, unsure } = entry
  const scope = { of: 'step', node } as const
  const layout = useDiffLayout()
  const { value: list, error } = useCall('changes', [key, scope])
  const promptContent = useCall('content', list && prompt ? [key, prompt.node, false] : null).value
  const file = list?.files.find((each) => each.path === path || each.from === path)
  const words = promptContent?.body.blocks.filter(({ type }) => type === 'text')
  return (
    <>
      <div className="stack padded">
        {prompt && (
          <Scroller label="Prompt" className="log-prompt">
            {words?.length ? <Blocks blocks={words} /> : prompt.label}
          </Scroller>
        )}
        <span className="muted">{label}</span>
      </div>
      {unsure && <Notice>This command was made to change the file. The record may not show whether it did.</Notice>}
      {!list ? (
        <Pending error={error} />
      ) : file ? (
        <FileSection key={file.path} history={info} scope={scope} file={file} layout={layout} />
      ) : (
        <ChangeWithoutDiff entry={entry} info={info} />
      )}
    </>
  )
}

export function LoggedChange({ entry }: Props): ReactNode {
  const { key, node, path, change } = entry
  const title = useLibrary(({ entries }) => entries.get(key)?.title)
  // This opens the history in the engine only. The window keeps showing the log.
  const { value: info, error } = useCall('openHistory', [key])
  const restoring = (side: Side, words: string, className?: string): ReactNode => (
    <Button
      className={className}
      disabled={!info || (info.loaded === 1 && !info.files)}
      data-tooltip={info && !info.files ? NO_CONTENT : undefined}
      onClick={() => preview({ action: 'restore', key, target: { moment: node, side, files: [path] } })}
    >
      {words}
    </Button>
  )
  return (
    <div className="column">
      <div className="bar log-actions">
        {change === 'deleted'
          ? restoring('before', 'Restore the deleted file…', 'primary')
          : restoring('after', 'Restore this version…', 'primary')}
        {change === 'modified' && restoring('before', 'Restore the one before…')}
        <Button data-tooltip={title} onClick={() => openHistory(key, node)}>
          Show in its history
        </Button>
        <span className="fill" />
        <LayoutChoice />
      </div>
      <Scroller label="The change">
        {info ? <ChangeDetails entry={entry} info={info} /> : <Pending error={error} />}
      </Scroller>
    </div>
  )
}
