// Shows the plan of a fork, and makes it.

import { type ReactNode, useState } from 'react'
import type { ForkPlan, MadeFork } from '../../shared/fork.ts'
import { counted, shortHash } from '../../shared/format.ts'
import { call } from '../bridge.ts'
import { CONFIRM_KEYS } from '../commands/accelerators.ts'
import { Location } from '../content/Location.tsx'
import { TaskProgress } from '../shell/TaskProgress.tsx'
import { Button } from '../ui/controls.tsx'
import { Dialog } from '../ui/Dialog.tsx'
import { ErrorNotice, Notice, Pending, Warnings } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { useAction } from '../ui/use-action.ts'
import { useCall } from '../ui/use-call.ts'
import { ContinueFork } from './ContinueFork.tsx'
import { closeFork, noteForksChanged } from './store.ts'
import { UnknownPaths } from './UnknownPaths.tsx'

function conversationOf({ whyNoConversation, agent, runs }: ForkPlan): string {
  if (whyNoConversation !== null) return `${whyNoConversation} You get a summary of it, for any agent.`
  return `Continues in ${agent}, as a new session.${runs === null ? '' : ` For that, Backtrail runs “${runs}” once.`}`
}

export function MakeFork({ historyKey, node }: { historyKey: string; node: string }): ReactNode {
  const [branch, setBranch] = useState<string>()
  const [inChosenFolder, setInChosenFolder] = useState(false)
  const [version, setVersion] = useState(0)
  const [made, setMade] = useState<MadeFork>()
  const { isBusy, failure, run } = useAction()
  const target = { node, branch: branch?.trim() || undefined, inChosenFolder }
  const { value, error, isStale } = useCall('planFork', [historyKey, target], version)
  const project = useCall('projectFolder', [historyKey], version).value
  // The last plan stays in view while the typed name of the branch is refused.
  const [plan, setPlan] = useState<ForkPlan>()
  if (value && value.plan !== plan) setPlan(value.plan)

  if (made && plan) return <ContinueFork fork={made} made={made} plan={plan} />

  const planAgain = (): void => setVersion((before) => before + 1)
  const canMake = value !== undefined && !isStale && !isBusy
  async function make(): Promise<void> {
    if (!canMake) return
    await run(async () => {
      try {
        setMade(await call('applyFork', value.id))
      } catch (cause) {
        planAgain()
        throw cause
      }
      noteForksChanged()
    })
  }
  async function chooseFolder(): Promise<void> {
    if ((await call('chooseForkFolder', historyKey)) === null) return
    setInChosenFolder(true)
    planAgain()
  }
  const locate = <Button onClick={() => call('chooseFolder', historyKey).then(planAgain)}>Locate the project…</Button>
  const footer = (
    <>
      <span className="fill muted">
        {isBusy ? <TaskProgress task="fork" /> : 'The original folder and session stay as they are.'}
      </span>
      <Button data-focus disabled={isBusy} onClick={closeFork}>
        Cancel
      </Button>
      <Button className="primary" data-tooltip={CONFIRM_KEYS} disabled={!canMake} onClick={make}>
        Create {plan?.commit ? 'worktree' : 'folder'}
      </Button>
    </>
  )
  return (
    <Dialog
      title={`Try again from ${plan?.moment ?? 'here'}`}
      size="medium"
      footer={footer}
      onClose={isBusy ? undefined : closeFork}
      onConfirm={make}
    >
      <ErrorNotice error={failure} />
      {project?.whyNeeded && (
        <Notice severity="warning" actions={locate}>
          {plan?.warnings[0] ?? project.whyNeeded}
        </Notice>
      )}
      <Warnings texts={plan?.warnings.slice(project?.whyNeeded ? 1 : 0)} />
      <ErrorNotice error={error} actions={!plan && <Button onClick={chooseFolder}>Choose a folder…</Button>} />
      {!plan && error === undefined && <Pending />}
      {plan && (
        <Scroller label="Plan" className="stack padded">
          <dl className="form">
            <dt>New folder</dt>
            <dd>
              <Location file={plan.folder} />
              <Button className="link fixed" disabled={isBusy} onClick={chooseFolder}>
                Choose another folder…
              </Button>
            </dd>
            {plan.commit !== null && (
              <>
                <dt>New branch</dt>
                <dd>
                  <input
                    aria-label="New branch"
                    className="mono"
                    size={32}
                    spellCheck={false}
                    disabled={isBusy}
                    value={branch ?? plan.branch ?? ''}
                    placeholder={plan.branch ?? ''}
                    onChange={(event) => setBranch(event.target.value)}
                  />
                  <span className="muted">
                    at commit <code>{shortHash(plan.commit)}</code>
                  </span>
                </dd>
              </>
            )}
            <dt>Files</dt>
            <dd>{counted(plan.files, 'file')}, as they were at that moment</dd>
            <dt>Conversation</dt>
            <dd>{conversationOf(plan)}</dd>
          </dl>
          <UnknownPaths heading={`Not known exactly (${plan.unknown.length})`} paths={plan.unknown} />
        </Scroller>
      )}
    </Dialog>
  )
}
