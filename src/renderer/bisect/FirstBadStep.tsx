// The result of a bisect: the step, its diff and what the command printed there.

import type { ReactNode } from 'react'
import type { BisectResult } from '../../shared/bisecting.ts'
import { counted } from '../../shared/format.ts'
import { FileSection } from '../changes/FileSection.tsx'
import { Output } from '../content/Output.tsx'
import { goToStep } from '../history/go-to-step.ts'
import { previewRevert } from '../restore/store.ts'
import { Button } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { Notice, Pending, Warnings } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { useCall } from '../ui/use-call.ts'
import { closeBisect } from './store.ts'

const MOST_FILES = 20
const EXCERPT_LINES = 30
const OUTPUT_LINES = 12

export function FirstBadStep({ historyKey, result }: { historyKey: string; result: BisectResult }): ReactNode {
  const { firstBad, label, isBeforeStep, paths, runs, output, warnings } = result
  const scope = { of: 'step', node: firstBad } as const
  const { value: changes, error } = useCall('changes', isBeforeStep ? null : [historyKey, scope])
  const files = changes?.files.filter(({ place }) => place !== 'harness') ?? []
  const unshown = paths.filter(
    (path) =>
      !files
        .slice(0, MOST_FILES)
        .some((file) => [file.path, file.from].some((name) => name && `/${path}`.endsWith(`/${name}`))),
  )

  function show(): Promise<void> {
    closeBisect()
    return goToStep(firstBad)
  }
  const footer = (
    <>
      <span className="fill muted">The command ran {counted(runs, 'time')}.</span>
      <Button data-focus onClick={show}>
        Show the step
      </Button>
      {files.length > 0 && (
        <Button className="primary" onClick={() => show().then(() => previewRevert({ scope, files: [] }))}>
          Revert…
        </Button>
      )}
    </>
  )
  const title = `${isBeforeStep ? 'It broke just before' : 'The first bad step:'} “${label}”`
  return (
    <Dialog title={title} size="medium" footer={footer} onClose={closeBisect}>
      {isBeforeStep && <Notice>No step is known to have made that change. It may have been made by hand.</Notice>}
      <Warnings texts={warnings} />
      <Scroller label="Result" className="stack padded">
        {!isBeforeStep && !changes && <Pending error={error} />}
        {files.slice(0, MOST_FILES).map((file) => (
          <FileSection key={file.path} scope={scope} file={file} layout="unified" maxLines={EXCERPT_LINES} isReadOnly />
        ))}
        {(isBeforeStep || changes) && unshown.length > 0 && (
          <div className="wraps">
            {files.length > 0 ? 'Also changed' : 'Changed'}: <code>{unshown.join(', ')}</code>
          </div>
        )}
        {output.trim() !== '' && (
          <section aria-label="Output">
            <h3>What the command printed there</h3>
            <Output text={output.trimEnd()} maxLines={OUTPUT_LINES} isTail />
          </section>
        )}
      </Scroller>
    </Dialog>
  )
}
