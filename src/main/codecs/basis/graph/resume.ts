// Builds the command that resumes a conversation.
import type { Resume } from '../../../../shared/model.ts'
import { type Json, num, obj, str } from '../../../storage/shape.ts'
import { textOf } from '../entries.ts'
import type { Conversation } from '../records.ts'
import type { Task } from '../store/tasks.ts'

const VALUED_OPTIONS = ['provider', 'base_url', 'model', 'effort', 'approve', 'tool_budget', 'token_budget']
const URL_LOGIN = /(?<=^\w+:\/\/)[^/]*@/

/**
 * Repeats the previous task's options. A new task inherits none, so it would change model and lose its restrictions.
 */
function flagsFor(options: Json): string[] {
  const flags = VALUED_OPTIONS.flatMap((name) => {
    const value = str(options[name])?.replace(URL_LOGIN, '') ?? num(options[name])
    return value === undefined ? [] : `--${name.replace('_', '-')}=${value}`
  })
  return [...flags.filter((flag) => flag !== '--approve=always'), ...(options.no_shell === true ? ['--no-shell'] : [])]
}

/** A run that failed, or was killed before the model answered, is rolled back, so its prompt must be sent again. */
function nextPrompt({ memory, transcript }: Conversation, { meta }: Task): string {
  const isUnanswered = memory?.running && transcript.active.at(-1)?.type === 'user_turn'
  return (isUnanswered ? str(meta.prompt) : textOf(memory?.lostPrompt ?? {})) || 'Continue.'
}

export function resumeOf(conversation: Conversation, task: Task | undefined): Resume | null {
  if (!task) return null
  const { handle, meta, terminal } = task
  const cwd = str(meta.workspace) ?? null
  // Past its deadline, a task fails as soon as it is waited for.
  if (!terminal && Date.now() < (num(meta.deadline_at_ms) ?? Infinity)) return { cwd, argv: ['basis', 'wait', handle] }
  // The releases that write a database cannot continue one task in another.
  if (conversation.coordination) return null
  const flags = flagsFor(obj(meta.options))
  return { cwd, argv: ['basis', 'spawn', '--session', handle, ...flags, '--', nextPrompt(conversation, task)] }
}
