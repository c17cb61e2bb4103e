import type { Status } from '../../../shared/model.ts'
import type { Summarized } from '../../history/history.ts'
import { oneLine } from '../../history/labels.ts'
import { promptLabel } from '../../history/message-labels.ts'
import { asText, obj } from '../../storage/shape.ts'
import { textOf } from './entries.ts'
import { type Agent, type AgentOverview, type BasisRef, SOURCE } from './records.ts'

export const CANCELLED = 'operation cancelled'

export function failureOf(agent: Agent): string | undefined {
  const failure = obj(agent.status).Failed
  return failure === undefined ? undefined : asText(failure)
}

/** The status in the agent's record lags during a run, so the memory is checked first. */
export function statusOf({ driven }: BasisRef, { agent, memory, hasEntries, taskFailure }: AgentOverview): Status {
  const failure = failureOf(agent)
  if (memory?.running && driven) return 'running'
  if (taskFailure && failure !== CANCELLED) return 'failed'
  if (memory?.running || agent.status === 'Interrupted' || failure === CANCELLED) return 'interrupted'
  if (failure !== undefined) return 'failed'
  if (!memory) return 'unknown'
  if (!hasEntries && !memory.lostPrompt) return 'empty'
  return agent.status === undefined ? 'unknown' : 'complete'
}

function titleOf({ agent, memory, firstPrompt }: AgentOverview): string {
  // A teammate's first prompt is the same canned sentence every time.
  if (agent.teammate && agent.name && !agent.name.includes('::')) {
    return oneLine(agent.teammate.role ? `${agent.name}: ${agent.teammate.role}` : agent.name)
  }
  return (
    firstPrompt || promptLabel(textOf(memory?.lostPrompt ?? {}) || (memory ? '(no prompt)' : `Unreadable: ${agent.id}`))
  )
}

export function summaryOf(ref: BasisRef, overview: AgentOverview): Summarized {
  const { id, parent, driven } = ref
  const status = statusOf(ref, overview)
  const { project, createdAt: startedAt, updatedAt } = overview.agent
  return {
    summary: {
      source: SOURCE,
      id,
      project,
      parent,
      title: titleOf(overview),
      status,
      startedAt,
      updatedAt,
    },
    openEnded: status === 'interrupted' && driven === null && overview.memory?.running === true,
  }
}
