// An agent's line in the library, from its first and last steps alone.
import { join } from 'node:path'
import type { Status } from '../../../shared/model.ts'
import type { Summarized } from '../codec.ts'
import { statOf } from '../common/files.ts'
import { oneLine } from '../common/labels.ts'
import { str, timeOf } from '../common/shape.ts'
import {
  AGENT_BRANCHES,
  type AgentRef,
  agentFolder,
  openRepository,
  parentOf,
  refsOf,
  startOf,
  stepNames,
} from './layout.ts'
import { stepFolder } from './scan.ts'
import { GLANCE_BYTES, readStep, type Step, statusAfter } from './step.ts'
import { goalOf } from './transcript.ts'

export function statusOf(ref: AgentRef, last: Step | null): Status {
  if (ref.locked) return 'running'
  return last ? statusAfter(last) : 'empty'
}

async function goalOnBranch({ layout, id }: AgentRef): Promise<string | null | undefined> {
  const tip = refsOf(layout, (name) => name === AGENT_BRANCHES + id).get(AGENT_BRANCHES + id)
  return (
    tip &&
    openRepository(layout)
      ?.text(tip, 'goal.md')
      .catch(() => null)
  )
}

async function titleOf(ref: AgentRef, firstStep: string | undefined): Promise<string | undefined> {
  const goal = (firstStep && goalOf(stepFolder(ref, firstStep))) || (await goalOnBranch(ref)) || ''
  // The roles that lernie starts by itself all get the same long goal.
  const role = /^You are the (\w+) for branch/.exec(goal)?.[1]
  return role ? `lernie’s ${role}` : oneLine(goal) || undefined
}

/** A step that failed or is still running records no time, and then its response's own is the nearest. */
function endOf(step: Step, folder: string): number | null {
  const times = [timeOf(step.meta?.ended_at), ...step.calls.map(({ end }) => end)]
  return times.findLast((time) => time !== null) ?? statOf(join(folder, 'response.json'))?.mtime.getTime() ?? null
}

export async function summarize(ref: AgentRef, previous?: Summarized): Promise<Summarized> {
  const { id, layout } = ref
  const steps = stepNames(agentFolder(layout, id))
  const newest = steps.at(-1)
  const folder = newest === undefined ? null : stepFolder(ref, newest)
  const last = folder && readStep(folder, GLANCE_BYTES)
  const title = str(previous?.memo) ?? (await titleOf(ref, steps[0]))
  const status = statusOf(ref, last)
  const startedAt = startOf(id)
  const updatedAt = (folder && last && endOf(last, folder.file())) ?? startedAt
  return {
    summary: {
      source: ref.source,
      id,
      project: layout.root,
      parent: parentOf(id),
      title: title ?? id,
      status,
      startedAt,
      updatedAt,
    },
    openEnded: status === 'interrupted' && ref.locked === null,
    memo: title,
  }
}
