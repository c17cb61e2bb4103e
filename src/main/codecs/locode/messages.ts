// Converts a rollout's message to a fact, for each of locode's three harnesses.
import { blocksIn, otherPart, resultOf, textIn } from '../../history/content.ts'
import type { Fact, Part, Result, Traits } from '../../history/facts.ts'
import { recordedCall } from '../../history/patch.ts'
import { type Json, str } from '../../storage/shape.ts'

const INJECTED = /^\s*<(system-reminder|environment_context|user_info)>/
const MID_RUN = /^The user sent a message while you were working:\s*/
const CANCELLED = 'tool not executed: the run was cancelled'
const SENT_MID_RUN: Traits = { midTurn: true, mark: 'sent during the run' }
const STATUS_LINE_LENGTH = 40

type Content = Pick<Fact, 'label' | 'parts' | 'aliases' | 'traits' | 'ending'> & {
  kind: 'reply' | 'prompt' | 'results' | 'event'
  callId?: string
}

export function isMessage({ role, content }: Json): boolean {
  return typeof role === 'string' && (typeof content === 'string' || Array.isArray(content))
}

/** Each harness's shell tool states the exit status in its text; none of them flags it as an error. */
function withExitCode(result: Result): Result {
  const stated = (pattern: RegExp, text = result.output): number | undefined => {
    const code = pattern.exec(text)?.[1]
    return code === undefined ? undefined : Number(code)
  }
  const exitCode = {
    Bash: stated(/(?:^|\n)Exit code (-?\d+)$/, result.output.slice(-STATUS_LINE_LENGTH)),
    shell_command: stated(/^Exit code: (-?\d+)/),
    // -1 is locode's own code for a command that was killed.
    run_terminal_cmd: result.output.startsWith('exit: killed') ? -1 : stated(/^exit: (-?\d+)/),
  }
  return { ...result, exitCode }
}

function textPart(role: string, text: string): Part {
  if (role === 'assistant') return { type: 'text', text }
  const title = role === 'user' ? INJECTED.exec(text)?.[1] : role
  if (title !== undefined) return { type: 'plain', title, text, folded: true }
  const typed = text.replace(MID_RUN, '').trim()
  return { type: 'text', text: /^<user_query>(.*)<\/user_query>$/s.exec(typed)?.[1]?.trim() ?? typed }
}

function partOf(role: string, block: Json, project: string | null, childIds: readonly string[]): Part {
  const text = str(block.text)
  if (block.type === 'text' && text !== undefined) return textPart(role, text)
  if (block.type === 'reasoning')
    return text
      ? { type: 'thinking', text }
      : { type: 'note', severity: 'info', text: 'The reasoning is not readable.' }
  if (block.type === 'tool_use' && role === 'assistant') return recordedCall(block.id, block.name, block.input, project)
  if (block.type !== 'tool_result' || role === 'assistant') return otherPart(block)
  const result = withExitCode(resultOf(block))
  return { ...result, children: childIds.filter((child) => result.output.includes(child)) }
}

function contextLabel(role: string, blocks: readonly Json[]): string {
  if (role !== 'user') return role === 'system' ? 'System prompt' : `Message from ${role}`
  const tag = INJECTED.exec(textIn(blocks))?.[1]
  return tag ? `Added context: ${tag}` : 'Empty message'
}

export function contentOf(message: Json, callId: string, project: string | null, childIds: readonly string[]): Content {
  const role = str(message.role) ?? ''
  const blocks = blocksIn(message.content)
  const parts = blocks.map((block) => partOf(role, block, project, childIds))
  const said = parts.flatMap((part) => (part.type === 'text' ? part.text : []))
  if (role === 'assistant') {
    const label = said.join(' ').trim() || parts.find((part) => part.type === 'thinking')?.text || 'Empty reply'
    const aliases = parts.flatMap((part) => (part.type === 'call' && part.block.id) || [])
    return { kind: 'reply', callId, label, parts, aliases }
  }
  if (role === 'user' && (said.length > 0 || blocks.some(({ type }) => type === 'image'))) {
    const traits = blocks.some(({ text }) => MID_RUN.test(str(text) ?? '')) ? SENT_MID_RUN : undefined
    return { kind: 'prompt', label: said.join('\n'), parts, traits }
  }
  const results = parts.filter((part) => part.type === 'result')
  const ending = results.some(({ isError, output }) => isError && output.includes(CANCELLED))
    ? ({ cause: 'cancel', message: 'not all of its tool calls had run' } as const)
    : undefined
  if (results.length > 0 && results.length === parts.length) return { kind: 'results', label: '', parts, ending }
  return { kind: 'event', label: contextLabel(role, blocks), parts, ending }
}
