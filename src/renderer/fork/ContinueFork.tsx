// Offers the ways to continue in a fork: the agent's command with a first prompt, or a summary for any agent.
import { type ReactNode, useState } from 'react'
import { messageOf } from '../../shared/errors.ts'
import type { Fork, ForkPlan, MadeFork } from '../../shared/fork.ts'
import { call } from '../bridge.ts'
import { Location } from '../content/Location.tsx'
import { Button } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { ErrorNotice, Notice } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { unlessUnsaved, useReportUnsavedText } from '../ui/unsaved-text.ts'
import { useCall } from '../ui/use-call.ts'
import { closeFork, showFork } from './store.ts'
import { UnknownPaths } from './UnknownPaths.tsx'

/** `made` and `plan` are given for a fork that has just been made. */
export function ContinueFork({ fork, made, plan }: { fork: Fork; made?: MadeFork; plan?: ForkPlan }): ReactNode {
  const offered = [fork.folderNote, plan?.prompt].filter(Boolean).join('\n\n')
  const [prompt, setPrompt] = useState(offered)
  const [usedPrompt, setUsedPrompt] = useState(offered)
  const [{ done, failure }, setOutcome] = useState<{ done?: string; failure?: string }>({})
  const mustPaste = useCall('forkCommand', fork.command === null ? null : [fork.id, prompt]).value?.hasPrompt === false
  useReportUnsavedText(prompt !== usedPrompt)
  const failed = made?.unknown.filter(
    (each) => !plan?.unknown.some(({ path, reason }) => path === each.path && reason === each.reason),
  )

  const attempt = (act: () => Promise<string>) => async (): Promise<void> => {
    try {
      setOutcome({ done: await act() })
      setUsedPrompt(prompt)
    } catch (cause) {
      setOutcome({ failure: messageOf(cause) })
    }
  }
  const copyCommand = attempt(async () => {
    await call('copy', (await call('forkCommand', fork.id, prompt)).command)
    return 'Copied the command.'
  })
  const copyPrompt = attempt(async () => {
    await call('copy', prompt)
    return 'Copied the prompt.'
  })
  const openTerminal = attempt(async () => {
    await call('openForkInTerminal', fork.id, prompt)
    if (mustPaste) await call('copy', prompt)
    return mustPaste ? 'Opened a terminal, and copied the prompt.' : 'Opened a terminal.'
  })
  const copySummary = attempt(async () => {
    await call('copy', await call('forkSummary', fork.id, prompt))
    return 'Copied the summary and the prompt.'
  })
  const footer = (
    <>
      <span className="fill muted" role="status">
        {done}
      </span>
      {fork.summary !== null && (
        <Button
          className={fork.command === null ? 'primary' : undefined}
          data-tooltip="The conversation so far as Markdown, with secrets masked, to paste into any agent"
          onClick={copySummary}
        >
          Copy summary
        </Button>
      )}
      {fork.command !== null && (
        <>
          <Button onClick={copyCommand}>Copy command</Button>
          <Button className="primary" onClick={openTerminal}>
            Open in terminal
          </Button>
        </>
      )}
    </>
  )
  return (
    <Dialog
      title={made ? 'The fork is ready' : 'Continue in the fork'}
      size="medium"
      footer={footer}
      onClose={closeFork}
    >
      <ErrorNotice error={failure} />
      {made?.whyNoConversation && (
        <Notice severity={plan?.whyNoConversation ? 'info' : 'warning'}>
          The conversation was not forked. {made.whyNoConversation} Start any agent in the folder, and paste the
          summary.
        </Notice>
      )}
      <Scroller label="Fork" className="stack padded">
        <dl className="form">
          <dt>Folder</dt>
          <dd>
            <Location file={fork.folder} target={{ path: fork.folder, isLocal: true }} isFolder />
            <Button
              className="link fixed"
              onClick={() => unlessUnsaved(() => showFork({ action: 'remove', id: fork.id }))}
            >
              Remove…
            </Button>
          </dd>
          {fork.branch !== null && (
            <>
              <dt>Branch</dt>
              <dd className="mono">{fork.branch}</dd>
            </>
          )}
          {fork.command !== null && (
            <>
              <dt>Command</dt>
              <dd>
                <pre>{fork.command}</pre>
              </dd>
            </>
          )}
          <dt>First prompt</dt>
          <dd>
            <textarea
              data-focus
              aria-label="First prompt"
              className="fill"
              rows={8}
              value={prompt}
              onChange={({ target }) => setPrompt(target.value)}
            />
          </dd>
        </dl>
        {mustPaste && (
          <Notice actions={<Button onClick={copyPrompt}>Copy prompt</Button>}>
            The command cannot carry this prompt. Paste it once the agent has started.
          </Notice>
        )}
        <UnknownPaths heading={`Left out (${failed?.length})`} paths={failed ?? []} />
      </Scroller>
    </Dialog>
  )
}
