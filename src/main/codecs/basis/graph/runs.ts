// Adds the nodes of runs that did not finish. A failed run is rolled back, and a database then keeps none of its
// entries, so its prompt and steps are rebuilt from the audit and task events.
import type { Mark } from '../../../../shared/model.ts'
import { oneLine } from '../../../history/labels.ts'
import { arr, asText, type Json, obj, str } from '../../../storage/shape.ts'
import { inMemoryEntry } from '../entries.ts'
import type { Conversation, Run } from '../records.ts'
import { CANCELLED, failureOf } from '../status.ts'
import { type Draft, draftOf, inTimeOrder, lastIndexAtOrBefore, newDraft, pathTo } from './draft.ts'
import type { Journal } from './journal.ts'
import type { Round } from './rounds.ts'
import { plainError } from './stop.ts'
import type { Thread } from './thread.ts'

export const UNFINISHED: Mark = { kind: 'warning', text: 'unfinished' }
const REBUILT = 'The transcript no longer contains this step. It is rebuilt from the audit and task events.'
/** A time step, in milliseconds, that is smaller than the gap between any two records. */
const EPSILON_MS = 0.001

function messageDraft(id: string, time: number | null, message: Json): Draft {
  return { ...draftOf(inMemoryEntry(message, id, null)), time }
}

function rebuiltStep(round: Round, id: string): Draft {
  const uses = [...round.tools].map(([id, { name, input }]) => ({ ToolUse: { id, name, input } }))
  const content = [{ Text: { text: round.text } }, ...uses]
  const step = messageDraft(round.id ?? id, round.end ?? null, { role: 'assistant', content })
  const label = round.text || uses.length > 0 ? undefined : 'A reply that was not kept'
  return { ...step, label, round, blocks: [{ type: 'note', severity: 'info', text: REBUILT }] }
}

function failureDraft(run: Run, time: number | null, round: Round | undefined): Draft {
  const error = run.error ?? 'No error was recorded.'
  const draft = newDraft(run.id, 'event', time)
  const cancelled = error === CANCELLED
  if (round?.text) draft.blocks.push({ type: 'text', text: round.text })
  draft.blocks.push({ type: 'note', severity: cancelled ? 'warning' : 'error', code: 'run failed', text: error })
  // The last attempt's error is the run's error, which is already shown above.
  const errors = round?.errors.filter(
    (each, index, all) => !(round.id && index === all.length - 1 && error.includes(each)),
  )
  return {
    ...draft,
    label: cancelled ? 'Cancelled' : oneLine(`Failed: ${plainError(error)}`),
    outcome: cancelled ? 'interrupted' : 'failed',
    round: round && { ...round, errors: errors ?? [], tools: new Map() },
    raw: run.raw,
  }
}

function pendingDraft(pendingTurn: Json, round: Round | undefined, file: string): Draft | undefined {
  const text = str(pendingTurn.current_text) ?? ''
  const uses = arr(pendingTurn.pending_tool_uses).map(obj)
  if (!text && uses.length === 0 && !round?.errors.length) return undefined
  const draft = messageDraft('pending-turn', round?.start ?? null, { role: 'assistant', content: [{ Text: { text } }] })
  for (const use of uses) {
    draft.blocks.push({ type: 'plain', title: `Unfinished call to ${asText(use.name)}`, text: asText(use.input_json) })
  }
  draft.marks.push(UNFINISHED)
  const raw = [{ file, line: null, text: JSON.stringify({ pending_turn: pendingTurn }) }]
  return { ...draft, label: oneLine(text) || 'Waiting for the model', outcome: 'interrupted', round, raw }
}

/** Lists the runs. The agent's status decides how the last run ended, even if the run log disagrees or is missing. */
function runsOf({ runs, agent, memory }: Conversation, { drafts, head }: Thread): Run[] {
  const all = runs.toSorted((a, b) => a.start - b.start)
  const error = memory?.running ? undefined : failureOf(agent)
  const last = all.at(-1)
  if (error === undefined && !memory?.lostPrompt && (memory || last)) return all
  const state = error !== undefined ? 'failed' : memory ? 'interrupted' : 'finished'
  if (last && last.state !== 'finished') return all.with(-1, { ...last, state, error: error ?? last.error })
  const start = Math.max(last?.start ?? 0, (memory ? head : drafts.at(-1))?.time ?? 0) + EPSILON_MS
  return [...all, { id: 'last-run', start, end: agent.updatedAt, state, error, raw: [] }]
}

interface RunSpan {
  run: Run
  isLast: boolean
  /** The run's nodes that are still in the transcript. */
  recordedDrafts: Draft[]
  /** The run's rounds that match no step of the transcript. */
  unmatchedRounds: Round[]
}

function spansOf(runs: readonly Run[], drafts: readonly Draft[], rounds: readonly Round[]): RunSpan[] {
  const spans = runs.map(
    (run, index): RunSpan => ({ run, isLast: index === runs.length - 1, recordedDrafts: [], unmatchedRounds: [] }),
  )
  const spanAt = (time: number): RunSpan | undefined => spans[lastIndexAtOrBefore(runs, time, ({ start }) => start)]
  for (const draft of drafts) if (draft.time !== null) spanAt(draft.time)?.recordedDrafts.push(draft)
  const matched = new Set(drafts.map(({ round }) => round))
  for (const round of rounds)
    if (round.start !== undefined && !matched.has(round)) spanAt(round.start)?.unmatchedRounds.push(round)
  // A task's events have no times, but the last round always belongs to the last run.
  const last = rounds.at(-1)
  if (last && last.start === undefined && !last.answered) spans.at(-1)?.unmatchedRounds.push(last)
  return spans
}

function lostPromptOf({ run, isLast }: RunSpan, { memory }: Conversation, journal: Journal): Draft[] {
  const index = journal.prompts.findIndex(
    ({ ended, error }) => error === run.error && (error !== undefined || !ended || !memory),
  )
  const [taskPrompt] = index < 0 ? [] : journal.prompts.splice(index, 1)
  const message = (isLast && memory?.lostPrompt) || (taskPrompt && { content: [{ Text: { text: taskPrompt.text } }] })
  if (!message) return []
  const time = run.raw.length > 0 ? run.start : run.end
  return [{ ...messageDraft(`${run.id}-prompt`, time, { ...message, role: 'user' }), raw: run.raw }]
}

function missingFrom(span: RunSpan, conversation: Conversation, journal: Journal): Draft[] {
  const { run, recordedDrafts, unmatchedRounds } = span
  const since = recordedDrafts.at(-1)?.time ?? 0
  const steps = unmatchedRounds
    .filter(({ answered, start = 0 }) => answered && start > since)
    .map((round, index) => rebuiltStep(round, `${run.id}-${index}`))
  const added = [...(recordedDrafts.length === 0 ? lostPromptOf(span, conversation, journal) : []), ...steps]
  if (run.state !== 'failed') return added
  const time = Math.max(run.end ?? 0, added.at(-1)?.time ?? 0, since, unmatchedRounds.at(-1)?.start ?? 0) || null
  const unanswered = unmatchedRounds.findLast(({ answered }) => !answered)
  return [...added, failureDraft(run, time, unanswered)]
}

/** Adds the missing nodes to `thread`. Returns the ids of the nodes of runs that were rolled back. */
export function completeRuns(
  thread: Thread,
  conversation: Conversation,
  rounds: readonly Round[],
  journal: Journal,
  file: string,
): Set<string> {
  const { memory } = conversation
  const onPath = pathTo(thread.drafts, thread.head)
  const path = thread.drafts.filter(({ id, time }) => onPath.has(id) && time !== null)
  const rolledBack = new Set<string>()
  const append = (drafts: readonly Draft[], after: Draft | undefined): Draft | undefined =>
    drafts.reduce<Draft | undefined>((parent, draft) => {
      thread.drafts.push(Object.assign(draft, { parent: parent?.id ?? null }))
      return draft
    }, after)

  for (const span of spansOf(runsOf(conversation, thread), thread.drafts, rounds)) {
    const { run, isLast, recordedDrafts } = span
    const end = recordedDrafts.at(-1)
    if (memory && (run.state === 'finished' || (isLast && memory.running))) continue
    if (end && onPath.has(end.id) && !(isLast && run.state === 'failed')) {
      // The run was not rolled back: the conversation continued from its last node.
      if (run.state === 'finished') continue
      end.marks.push({ kind: 'warning', text: run.state === 'failed' ? 'run failed' : 'run interrupted' })
      if (run.error) end.blocks.push({ type: 'note', severity: 'warning', code: `run ${run.state}`, text: run.error })
      continue
    }
    const added = missingFrom(span, conversation, journal)
    const before = isLast || !memory ? thread.head : path[lastIndexAtOrBefore(path, run.start, ({ time }) => time)]
    const tail = append(added, end ?? before)
    const undone = [...recordedDrafts.filter(({ id }) => !onPath.has(id)), ...added].filter(({ id }) => id !== run.id)
    if (run.state !== 'finished') for (const { id } of undone) rolledBack.add(id)
    // The failure becomes the head, although the agent's own memory no longer contains it.
    if (isLast || !memory) thread.head = tail
  }
  if (memory?.running) {
    const last = rounds.at(-1)
    const pending = pendingDraft(memory.pendingTurn, last?.answered ? undefined : last, file)
    if (pending) thread.head = append([pending], thread.head)
  }
  thread.drafts = inTimeOrder(thread.drafts)
  return rolledBack
}
