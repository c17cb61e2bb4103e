// Summarises an agent for the library, from its first and last steps alone.

import { join } from 'node:path'
import type { Status } from '../../../shared/model.ts'
import type { Summarized } from '../../history/history.ts'
import { promptLabel } from '../../history/message-labels.ts'
import { statOf } from '../../io/files.ts'
import { displayPath } from '../../io/mounts.ts'
import { timeOf } from '../../storage/shape.ts'
import { stepFolder } from './folder.ts'
import { type AgentRef, agentFolder, openRepository, parentOf, startOf, stepNames, tipOf } from './layout.ts'
import { programOf } from './program.ts'
import { LOG_TAIL_BYTES, readStep, type Step, statusAfter } from './step.ts'
import { goalOf } from './transcript.ts'

export function statusOf(ref: AgentRef, last: Step | null): Status {
  if (ref.locked) return 'running'
  return last ? statusAfter(last) : 'empty'
}

async function textOnBranch({ layout, id }: AgentRef, file: string): Promise<string | null> {
  const repository = openRepository(layout)
  const tip = tipOf(layout, id)
  return repository && tip ? repository.text(tip, file).catch(() => null) : null
}

async function titleOf(ref: AgentRef, firstStep: string | undefined): Promise<string> {
  // litany has a model write a title for each root agent.
  const isTitled = parentOf(ref.id) === null && programOf(ref, firstStep) === 'litany'
  const goal =
    (isTitled && (await textOnBranch(ref, 'title'))) ||
    (firstStep && goalOf(stepFolder(ref, firstStep))) ||
    (await textOnBranch(ref, 'goal.md'))
  // The roles that the harness starts by itself all get the same long goal.
  const [, initial, rest] = /^You are the (\w)(\w*) for branch/.exec(goal ?? '') ?? []
  return initial ? initial.toUpperCase() + rest : promptLabel(goal ?? '') || ref.id
}

/** A step that failed or is still running records no end time, so the mtime of its response is used. */
function endOf(step: Step, folder: string): number | null {
  const times = [timeOf(step.meta?.ended_at), ...step.calls.map(({ end }) => end)]
  return times.findLast((time) => time !== null) ?? statOf(join(folder, 'response.json'))?.mtime.getTime() ?? null
}

export async function summarize(ref: AgentRef): Promise<Summarized> {
  const { id, layout } = ref
  const steps = stepNames(agentFolder(layout, id))
  const newest = steps.at(-1)
  const folder = newest === undefined ? null : stepFolder(ref, newest)
  const last = folder && readStep(folder, LOG_TAIL_BYTES)
  const title = await titleOf(ref, steps[0])
  const status = statusOf(ref, last)
  const startedAt = startOf(id)
  const updatedAt = (folder && last && endOf(last, folder.file())) ?? startedAt
  return {
    summary: {
      source: ref.source,
      id,
      project: displayPath(layout.root),
      parent: parentOf(id),
      title,
      status,
      startedAt,
      updatedAt,
    },
    openEnded: status === 'interrupted' && ref.locked === null,
  }
}
