// Attaches to the nodes what is recorded outside the transcript: child agents, tasks, jobs and the team.
import type { Block } from '../../../../shared/model.ts'
import { asText, fieldsOf, type Json, num, str } from '../../../storage/shape.ts'
import type { Agent, BasisRef, Coordination } from '../records.ts'
import type { Task } from '../store/tasks.ts'
import { timeOfId } from '../times.ts'
import type { Call } from '../tools.ts'
import { type Draft, lastIndexAtOrBefore } from './draft.ts'

function callsOf(draft: Draft): Call[] {
  return draft.entries[0]?.calls ?? []
}

/**
 * Finds the call of `step` that spawned `child`. It matches the task or teammate name first, then the time when the
 * call ran, and otherwise takes the next call that could have spawned an agent.
 */
function spawningCall(step: Draft, child: BasisRef['children'][number]): Call | undefined {
  const created = timeOfId(child.id) ?? 0
  const requested =
    step.entries.find(({ delegation }) => delegation?.agent === child.id)?.delegation?.task ?? child.teammate
  const free = callsOf(step).filter(({ id }) => !step.children.some(({ call }) => call === id))
  const wasRunning = ({ id }: Call): boolean => {
    const { start = created + 1, end = created } = step.round?.tools.get(id) ?? {}
    return start <= created && created <= end
  }
  return (
    free.find(({ delegates }) => delegates === requested) ??
    free.find(wasRunning) ??
    free.find(({ delegates }) => delegates !== undefined) ??
    free.find(({ isCommand }) => isCommand)
  )
}

export function attachChildren(drafts: readonly Draft[], children: BasisRef['children']): void {
  const steps = drafts.filter((draft) => callsOf(draft).length > 0)
  const timed = steps.filter(({ time }) => time !== null)
  for (const child of children) {
    const step =
      timed[lastIndexAtOrBefore(timed, timeOfId(child.id) ?? 0, ({ time }) => time)] ??
      steps.find((each) => spawningCall(each, child)?.delegates !== undefined) ??
      drafts[0]
    step?.children.push({ id: child.id, call: spawningCall(step, child)?.id })
  }
}

/** Adds the agent's fields to its first node, and each task's fields to the first prompt after the task was created. */
export function attachFacts(drafts: readonly Draft[], agent: Agent, tasks: readonly Task[], version?: string): void {
  const [first] = drafts
  first?.fields.push(
    ...fieldsOf({
      Agent: agent.name,
      Role: agent.teammate?.role,
      Model: agent.model,
      Provider: agent.provider,
      'basis version': version,
      Runtime: agent.project === null ? agent.runtime : undefined,
      'Working folder': agent.baseDir === agent.project ? undefined : agent.baseDir,
    }),
  )
  for (const { handle, meta, terminal } of tasks) {
    const made = num(meta.created_ms) ?? 0
    const prompt = drafts.find(({ kind, time }) => kind === 'prompt' && (time ?? 0) >= made) ?? first
    const facts = {
      Task: handle,
      'Parent task': meta.parent,
      'Task ended': terminal?.state,
      'Task error': terminal?.error,
      'Stopped by': terminal?.stopped_by,
    }
    prompt?.fields.push(...fieldsOf(facts))
  }
}

function listing(title: string, rows: readonly Json[], line: (row: Json) => string): Block[] {
  const text = rows.map((row) => str(row.unreadable) ?? line(row)).join('\n')
  return rows.length > 0 ? [{ type: 'plain', title, text }] : []
}

function jobBlock(job: Json): Block {
  const title = `Background job ${asText(job.id)} (${asText(job.status)}): ${asText(job.command)}`
  const text = str(job.output_preview) ?? ''
  return job.status === 'failed' ? { type: 'log', title, text } : { type: 'plain', title, text }
}

function taskLine({ id, status, subject, owner, description, blockedBy }: Json): string {
  const blocked = Array.isArray(blockedBy) && blockedBy.length > 0 && `blocked by ${blockedBy.map(asText).join(', ')}`
  const parts = [subject, description, owner && `owner ${asText(owner)}`, blocked].filter(Boolean).map(asText)
  return `#${asText(id)} [${asText(status)}] ${parts.join(' · ')}`
}

function mailLine({ from, to, content, unread }: Json): string {
  return `${asText(from)} → ${asText(to)}${unread ? ' (unread)' : ''}: ${asText(content)}`
}

/**
 * Attaches jobs, the task list and the team. Their rows hold only the latest state, and task lists and teams are shared
 * between agents, so each is shown on the last step that used it.
 */
export function attachCoordination(drafts: readonly Draft[], rows: Coordination, agent: Agent, ref: BasisRef): void {
  const lastUse = (tool: RegExp): Draft | undefined =>
    drafts.findLast((draft) => callsOf(draft).some(({ name }) => tool.test(name)))
  const starters = drafts.flatMap((draft) =>
    callsOf(draft).flatMap(({ name }) => (name === 'background_run' ? [draft] : [])),
  )
  for (const [index, job] of rows.jobs.entries()) {
    const starter = starters.at(starters.length === rows.jobs.length ? index : -1) ?? drafts.at(-1)
    starter?.blocks.push(jobBlock(job))
  }
  lastUse(/^task_/)?.blocks.push(...listing('Task list, as last saved', rows.taskList, taskLine))

  const teammateNames = new Set<unknown>(agent.teammate ? [agent.name] : ref.children.map(({ teammate }) => teammate))
  const members = rows.members.filter(({ id }) => ref.children.some((child) => child.id === id))
  const mail = rows.mail.filter(
    ({ from, to, timestamp }) =>
      (teammateNames.has(from) || teammateNames.has(to)) && (num(timestamp) ?? 0) * 1000 >= (agent.createdAt ?? 0),
  )
  const teamStep = lastUse(/^team_/) ?? drafts.at(-1)
  teamStep?.blocks.push(
    ...listing('Team, as last saved', members, ({ name, role, status }) =>
      [name, role, status].map(asText).join(' · '),
    ),
    ...listing('Team mail', mail, mailLine),
  )
}
