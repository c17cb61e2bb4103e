// Reads the output of hooks, and the attachments that end a run.
import { plain } from '../../history/content.ts'
import type { Ending, Part } from '../../history/facts.ts'
import { arr, type Json, num, obj, str } from '../../storage/shape.ts'

const strings = (value: unknown): string[] => [value, ...arr(value)].flatMap((each) => str(each)?.trim() || [])

function notes(severity: 'error' | 'warning' | 'info', code: string, texts: readonly string[]): Part[] {
  return texts.map((text) => ({ type: 'note', severity, code, text }))
}

function attachmentParts(attachment: Json): Part[] {
  const hook = `${str(attachment.hookName) ?? str(attachment.hookEvent) ?? 'A'} hook`
  const content = strings(attachment.content).join('\n')
  switch (attachment.type) {
    case 'hook_success': {
      const stderr = strings(attachment.stderr).map((text): Part => ({ type: 'log', title: `${hook}: stderr`, text }))
      return [...plain(hook, content), ...stderr]
    }
    case 'hook_additional_context':
      return plain(`${hook}: added context`, content, true)
    case 'hook_system_message':
      return notes('info', hook, strings(content))
    case 'hook_blocking_error':
      return notes('error', hook, strings(obj(attachment.blockingError).blockingError ?? attachment.blockingError))
    case 'hook_stopped_continuation':
      return notes('warning', hook, strings(attachment.message))
    case 'hook_cancelled':
      return notes('warning', hook, [['It timed out or was cancelled', ...strings(attachment.command)].join(': ')])
    default: {
      const errors = strings(attachment.stderr ?? content)
      const severity = str(attachment.type)?.includes('error') ? 'error' : 'info'
      return [...notes(severity, hook, errors), ...plain(hook, strings(attachment.stdout).join('\n'))]
    }
  }
}

/** Returns no parts for a record that does not come from a hook. */
export function hookParts(record: Json): Part[] {
  if (record.subtype === 'stop_hook_summary') return notes('error', 'Stop hook', strings(record.hookErrors))
  const attachment = obj(record.attachment)
  return str(attachment.type)?.startsWith('hook_') ? attachmentParts(attachment) : []
}

export function endingIn(record: Json): Ending | undefined {
  const attachment = obj(record.attachment)
  if (attachment.type === 'hook_stopped_continuation') return { cause: 'hook', message: str(attachment.message) }
  if (record.preventContinuation === true)
    return { cause: 'hook', message: str(obj(obj(record.promptSubmitEnding).ending).reason) ?? str(record.content) }
  if (attachment.type !== 'max_turns_reached') return undefined
  const most = num(attachment.maxTurns)
  return { cause: 'turn-limit', message: most === undefined ? undefined : `--max-turns ${most}` }
}
