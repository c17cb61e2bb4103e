// Reads a todo list, a question, a plan or an agent's report out of a call, whichever tool recorded it.
import type { CallDetails, Question, Todo, ToolBlock } from '../../shared/model.ts'
import { parseJson } from '../storage/json.ts'
import { arr, type Json, obj, str } from '../storage/shape.ts'
import { kindOf } from './call-kinds.ts'
import { withoutFrame } from './wrappers.ts'

const STATUSES = new Map<unknown, Todo['status']>([
  ['in_progress', 'active'],
  ['completed', 'done'],
  ['done', 'done'],
  ['cancelled', 'dropped'],
  ['deleted', 'dropped'],
])
const HAND_BACK = /^[\s\S]*?\[Subagent hand-back\].*\n/
const AGENT_FOOTER =
  /^(agentId: \S+ \(.*(\n<usage>[^<]*<\/usage>)?|<usage>[^<]*<\/usage>|session: sess-\S+)\s*(?![\s\S])/m

export function todosIn(input: Json): Todo[] {
  const listed = input.todos ?? input.plan
  return (Array.isArray(listed) ? listed.map(obj) : [input]).flatMap((item) => {
    const number = item === input ? (item.taskId ?? item.task_id) : undefined
    const text = [item.content, item.step, item.subject, item.description, item.text].map(str).find(Boolean)
    const named = text ?? (typeof number === 'string' || typeof number === 'number' ? `Task ${number}` : '')
    return named ? { text: named, status: STATUSES.get(item.status) ?? 'pending' } : []
  })
}

export const askedIn = (input: Json): Json[] =>
  (Array.isArray(input.questions) ? input.questions.map(obj) : [{ question: input.message, ...input }]).filter(
    ({ question }) => str(question),
  )

/**
 * Finds a question's answer: in JSON output by the question's id, text or index, or in text of the form
 * `"question"="answer"`.
 */
function answerTo(asked: readonly Json[], place: number, output: string): string | null {
  const { id, question } = asked[place] as Json
  const [, only] = /^User (?:responded|selected): ([\s\S]*)/.exec(output) ?? []
  if (only !== undefined && asked.length === 1) return only
  const answers = obj(obj(parseJson(output).value).answers)
  const given = answers[str(id) ?? ''] ?? answers[String(question)] ?? answers[place]
  const listed = arr(obj(given).answers ?? given).flatMap((each) => str(each) ?? [])
  if (given !== undefined) return str(given) ?? (listed.length > 0 ? listed.join(', ') : null)

  const lead = (at: number): string => `"${asked[at]?.question}"="`
  if (!output.includes(lead(place))) return null
  const rest = output.slice(output.indexOf(lead(place)) + lead(place).length)
  const end = place + 1 < asked.length ? rest.indexOf(`", ${lead(place + 1)}`) : rest.lastIndexOf('". ')
  return end < 0 ? null : rest.slice(0, end)
}

function questionsIn(input: Json, output: string | null): Question[] {
  const asked = askedIn(input)
  return asked.map(({ question, options, choices }, place) => {
    const answer = output === null ? null : answerTo(asked, place, output)
    const offered = arr(options ?? choices).map((option) => ({
      label: str(option) ?? str(obj(option).label) ?? '',
      description: str(obj(option).description) ?? '',
    }))
    // An answer in the user's own words can hold a label without choosing it.
    const parts = offered.some(({ label }) => label === answer) ? [answer] : (answer?.split(', ') ?? [])
    const chosen = parts.every((part) => offered.some(({ label }) => label === part)) ? parts : []
    const marked = offered.map((option) => ({ ...option, isChosen: chosen.includes(option.label) }))
    return { text: String(question), options: marked, answer }
  })
}

/**
 * Returns a subagent's report without the text that the tool adds for the parent. Undefined if the
 * output has no report.
 */
function reportIn(output: string): string | undefined {
  if (output.startsWith('Async agent launched')) return 'It works in the background, and reports later.'
  const result = /^Subagent '.*' finished\.\n.*\nResult:\n/.exec(output)
  const body = output.slice(result?.[0].length)
  const { value } = parseJson(body)
  if (typeof value === 'object') return str(obj(value).response)
  const bare = withoutFrame(body.replace(/^task_id: .*\n+/, '')).replace(AGENT_FOOTER, '')
  return (output.includes('[Subagent hand-back]') ? bare.replace(HAND_BACK, '').replace(/^ {2}/gm, '') : bare).trim()
}

export function detailsOf(tool: ToolBlock): CallDetails {
  const input = obj(tool.input)
  const output = tool.isError ? null : tool.output
  const some = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined)
  switch (kindOf(tool)) {
    case 'todo':
      return { todos: some(todosIn(input)) }
    case 'question':
      return { questions: some(questionsIn(input, output)) }
    case 'plan':
      return { request: str(input.plan) ?? output?.split(/^## Approved Plan.*\n/m)[1] }
    case 'agent': {
      const request = [input.prompt, input.task, input.message, input.goal, input.input].map(str).find(Boolean)
      return { request, report: output ? reportIn(output) : undefined }
    }
    default:
      return {}
  }
}

const BOXES: Record<Todo['status'], string> = { pending: '[ ]', active: '[>]', done: '[x]', dropped: '[-]' }

/** A call's input as plain text, where it has a better form than JSON. */
export function askedText(tool: ToolBlock): string | undefined {
  const { todos, questions, request } = detailsOf(tool)
  const lines = questions?.flatMap(({ text, options }) => [
    text,
    ...options.map(
      ({ label, description, isChosen }) => `  (${isChosen ? '*' : ' '}) ${label}${description && `: ${description}`}`,
    ),
  ])
  return (
    (lines ?? todos?.map(({ text, status }) => `${BOXES[status]} ${text}`))?.join('\n') ??
    (kindOf(tool) === 'plan' ? request : undefined)
  )
}
