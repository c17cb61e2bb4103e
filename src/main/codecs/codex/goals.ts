// `/goal` writes no prompt. Its objective is in an event, and is repeated in every turn that works on it.
import { parseJson } from '../../storage/json.ts'
import { type Json, obj, str } from '../../storage/shape.ts'
import { payloadOf, textOf } from './content.ts'

const GOAL_CONTEXT = /^\s*<(?:codex_internal_context source="(?:user_)?goal"|goal_context)>/
const TAGGED_OBJECTIVE = /^<((?:untrusted_)?objective)>([\s\S]*?)<\/\1>/m
const QUOTED_OBJECTIVE = /^User set the goal: (".*")$/m

export interface Goal {
  objective: string
  /** `turn`: the event came during a turn, so the model set the goal, or Codex updated its progress. */
  from: 'user' | 'turn' | 'reminder'
}

function objectiveInContext(text: string): string | undefined {
  if (!GOAL_CONTEXT.test(text)) return undefined
  const escaped = TAGGED_OBJECTIVE.exec(text)?.[2]
  return (
    escaped?.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&') ??
    str(parseJson(QUOTED_OBJECTIVE.exec(text)?.[1] ?? '').value)
  )
}

export function goalIn(record: Json): Goal | null {
  const { type, goal, turnId, name, call_id, output, role, content } = payloadOf(record)
  const found = (objective: string | undefined, from: Goal['from']): Goal | null =>
    objective?.trim() ? { objective: objective.trim(), from } : null
  if (type === 'thread_goal_updated') return found(str(obj(goal).objective), turnId ? 'turn' : 'user')
  if (name === 'goal_objective' && !call_id) return found(textOf(output), 'reminder')
  return type === 'message' && role === 'user' ? found(objectiveInContext(textOf(content)), 'reminder') : null
}
