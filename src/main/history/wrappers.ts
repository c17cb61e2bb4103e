// Agents wrap the text that they send to a model in tags. For reading, the tags are removed and their content is kept.
// The raw view still shows the original record.

import type { Block, NodeKind, ToolBlock } from '../../shared/model.ts'
import { withDirectivesAsText } from './directives.ts'
import { splitPrompt, splitReply } from './injected.ts'
import { SECRET_NAME } from './labels.ts'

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
/** Tags that head a section of a reply or a summary. */
const SECTION_TAG = /^<\/?((?:modified|read)-files|dispatching-branch-goal|proposed_plan)>$/gm

export function withoutTags(text: string): string {
  return text
    .replace(OWN_TAG, (tag) => (SECRET_NAME.test(tag) ? tag : tag[1] === '/' ? '' : ' '))
    .replace(/^ /gm, '')
    .replace(/\n{3,}/g, '\n\n')
    .trim()
}

export function withoutFrame(output: string): string {
  return READ_FRAME.exec(output)?.[2] ?? (STARTS_FRAMED.test(output) ? output.replace(FRAME_TAG, '') : output)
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
export function unwrapped(block: Block, isAgentText: boolean): Block {
  if (block.type === 'tool') return block.output ? withRemindersApart(block, block.output) : block
  return block.type === 'plain' && isAgentText ? { ...block, text: withoutTags(block.text) } : block
}

function readable(text: string): string {
  const heading = (tag: string, name: string): string =>
    tag[1] === '/' ? '' : `**${name.charAt(0).toUpperCase()}${name.slice(1).replace(/[-_]/g, ' ')}:**`
  return withDirectivesAsText(text).replace(SECTION_TAG, heading)
}

/** Moves the injected parts of a message's text into folded blocks after it. */
export function withInjectedApart(block: Block, kind: NodeKind): Block[] {
  if (block.type !== 'text' || kind === 'version' || kind === 'run') return [block]
  const { shown, injected } = kind === 'prompt' || kind === 'event' ? splitPrompt(block.text) : splitReply(block.text)
  const text = kind === 'prompt' ? shown : readable(shown)
  const folded = injected
    .map(({ content }) => withoutTags(content))
    .filter(Boolean)
    .map((content): Block => ({ type: 'plain', title: 'Injected context', text: content, folded: true }))
  return text ? [{ ...block, text }, ...folded] : folded
}
