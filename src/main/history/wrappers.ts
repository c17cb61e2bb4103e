// Agents wrap the text that they send to a model in tags. For reading, the tags are removed and their content is kept.
// The raw view still shows the original record.
import type { Block, ToolBlock } from '../../shared/model.ts'

/** Matches a tag whose name has several words, as no HTML element's does, or one of the few others that agents use. */
const OWN_TAG = /<\/?(?:[a-z]+(?:[-_][a-z]+)+|INSTRUCTIONS|shell|skill|cwd|usage)(?: [^<>\n]{0,300})?>/g
/** Only these tags are removed from a program's output, because any other may be part of a file. */
const FRAMES =
  'system-reminder|tool_use_error|persisted-output|untrusted_context|(?:shell|bash|task)_metadata|task_result|tools-used-before-summary'
const FRAME_TAG = new RegExp(
  `^ *<(?:${FRAMES}|(?:task|subagent) [^<>\\n]{0,300})>\\n?|\\n?</(?:${FRAMES})>$|\\n</(?:task|subagent)>(?![\\s\\S])`,
  'gm',
)
const STARTS_FRAMED = new RegExp(`^ *<(?:${FRAMES})>|^<(?:task id|subagent sessionID)=`, 'm')
const READ_FRAME = /^<path>.*<\/path>\n<type>\w+<\/type>\n<(content|entries)>\n?([\s\S]*)<\/\1>\s*$/
const REMINDER = /^<system-reminder>((?:(?!<system-reminder>)[\s\S])*?)<\/system-reminder>$\n?/gm
const ADDED =
  'system-reminder|ide_[a-z_]+|user-prompt-submit-hook|local-command-caveat|(?:session|hook|environment)_context'
const ADDED_START = new RegExp(`^<(${ADDED})>`, 'm')
const ADDED_BY_TOOL = /^<\/?((?:modified|read)-files|dispatching-branch-goal)>$/gm

export function withoutTags(text: string): string {
  return text
    .replace(OWN_TAG, (tag) => (tag[1] === '/' ? '' : ' '))
    .replace(/^ /gm, '')
    .replace(/\n{3,}/g, '\n\n')
    .trim()
}

export function withoutFrame(output: string): string {
  return READ_FRAME.exec(output)?.[2] ?? (STARTS_FRAMED.test(output) ? output.replace(FRAME_TAG, '') : output)
}

/** Splits a message into its own text and what the agent added to it. A tag in a code fence counts as the user's. */
export function splitAdded(text: string): { own: string; added: string[] } {
  const own: string[] = []
  const added: string[] = []
  let rest = text
  for (let found = ADDED_START.exec(rest); found; found = ADDED_START.exec(rest)) {
    const closing = `</${found[1]}>`
    const before = rest.slice(0, found.index)
    const end = rest.indexOf(closing, found.index)
    if (end < 0 || before.split('```').length % 2 === 0) break
    own.push(before)
    added.push(rest.slice(found.index + found[0].length, end).trim())
    rest = rest.slice(end + closing.length).trimStart()
  }
  return added.length === 0 ? { own: text, added } : { own: [...own, rest].join('').trim(), added }
}

/**
 * Moves reminders out of the output. Without its tags, a reminder would look like a line of the file or the command.
 */
function withRemindersApart(tool: ToolBlock, output: string): ToolBlock {
  const reminders = Array.from(output.matchAll(REMINDER), ([, text = '']) => text.trim())
  if (reminders.length === 0) return { ...tool, output: withoutFrame(output) }
  const rest = withoutFrame(output.replace(REMINDER, '').trimEnd())
  return { ...tool, output: rest, details: { ...tool.details, reminders } }
}

/** `isAgentText` means that a plain block's text comes from the agent itself, not from a program or a document. */
export function unwrapped(block: Block, isAgentText: boolean): Block[] {
  if (block.type === 'tool') return [block.output ? withRemindersApart(block, block.output) : block]
  if (block.type === 'plain') return [isAgentText ? { ...block, text: withoutTags(block.text) } : block]
  if (block.type !== 'text' || !block.text.includes('<')) return [block]
  const { own, added } = splitAdded(block.text)
  const text = own.replace(ADDED_BY_TOOL, (tag, name: string) =>
    tag[1] === '/' ? '' : `**${name.replaceAll('-', ' ')}:**`,
  )
  return [
    ...(text ? [{ ...block, text }] : []),
    ...added.map(
      (each): Block => ({ type: 'plain', title: 'Injected context', text: withoutTags(each), folded: true }),
    ),
  ]
}
