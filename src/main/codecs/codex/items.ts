// Reads items: what Codex's interface showed for a command, a patch or a subagent. Older layouts record them as events.
import type { TextEdit, ToolBlock } from '../../../shared/model.ts'
import type { Action } from '../../history/facts.ts'
import { oneLine } from '../../history/labels.ts'
import { projectPath } from '../../history/paths.ts'
import { toolBlock, toolLabel } from '../../history/tools.ts'
import { arr, asText, type Json, num, obj, str } from '../../storage/shape.ts'
import { commandOf, PATCH_TOOL, SHELL_TOOL } from './calls.ts'
import { textOf } from './content.ts'

const EVENT_ITEMS = new Map([
  ['user_message', 'UserMessage'],
  ['exec_command_end', 'CommandExecution'],
  ['patch_apply_end', 'FileChange'],
  ['mcp_tool_call_end', 'McpToolCall'],
  ['sub_agent_activity', 'SubAgentActivity'],
])

function statusOf(event: Json): string {
  const { Ok, Err } = obj(event.result)
  return event.success === false || event.exit_code || Err || obj(Ok).isError ? 'failed' : 'completed'
}

/** Returns the item of an `item_completed` event or of its older equivalent, or null for any other event. */
export function itemIn(event: Json): Json | null {
  if (event.type === 'item_completed') return obj(event.item)
  const type = EVENT_ITEMS.get(str(event.type) ?? '')
  if (!type) return null
  const id = event.call_id ?? event.event_id
  return { status: statusOf(event), content: event.message, ...event, ...obj(event.invocation), type, id }
}

export interface FileChange {
  path: string
  type: unknown
  /** The text of a file that was added or deleted. */
  content?: string
  diff?: string
  movedTo?: string
}

export function changesIn({ changes }: Json): FileChange[] {
  return Object.entries(obj(changes)).map(([path, value]) => {
    const change = obj(value)
    // The oldest events have the form `{ [type]: fields }`.
    const [type, fields] = change.type === undefined ? (Object.entries(change)[0] ?? []) : [change.type, change]
    const { content, unified_diff, move_path } = obj(fields)
    return { path, type, content: str(content), diff: str(unified_diff), movedTo: str(move_path) || undefined }
  })
}

function editsOf({ path: from, type, content = '', diff = '', movedTo: path = from }: FileChange): TextEdit[] {
  if (type !== 'update')
    return [{ path, before: type === 'delete' ? content : '', after: type === 'add' ? content : '' }]
  const sideOf = (hunk: string, own: string): string =>
    hunk
      .split('\n')
      .flatMap((line) => (line[0] === ' ' || line[0] === own ? `${line.slice(1)}\n` : []))
      .join('')
  const hunks = diff.split(/^@@ .*\n/m).slice(1)
  return (hunks.length > 0 ? hunks : ['']).map((hunk) => ({
    path,
    before: sideOf(hunk, '-'),
    after: sideOf(hunk, '+'),
  }))
}

type ItemFields = Pick<Action, 'label' | 'paths' | 'children'> & { block: Partial<ToolBlock> & { name: string } }

function patchFields(item: Json, project: string | null): ItemFields {
  const changes = changesIn(item)
  const names = changes.map(({ path, movedTo }) => projectPath(project, movedTo ?? path)).sort()
  const paths = changes.flatMap(({ path, movedTo }) => (movedTo ? [path, movedTo] : path))
  const output = [item.stdout, item.stderr].flatMap((text) => str(text) ?? []).join('')
  return {
    label: oneLine(`${PATCH_TOOL} ${names.join(', ')}`),
    paths: item.status === 'completed' ? paths : undefined,
    block: { name: PATCH_TOOL, edits: changes.flatMap(editsOf), output },
  }
}

function itemFieldsOf(item: Json, project: string | null): ItemFields | null {
  if (item.type === 'FileChange') return patchFields(item, project)
  if (item.type === 'CommandExecution') {
    const command = commandOf(item.command) ?? ''
    const output = str(item.aggregated_output) ?? str(item.formatted_output) ?? ''
    const block = { name: SHELL_TOOL, input: { cmd: command }, command, output, exitCode: num(item.exit_code) }
    return { label: toolLabel(SHELL_TOOL, command), block }
  }
  if (item.type === 'McpToolCall') {
    const name = [item.server, item.tool].flatMap((part) => str(part) ?? []).join('.')
    const { Ok = item.result, Err = obj(item.error).message } = obj(item.result)
    const output = str(Err) ?? textOf(obj(Ok).content)
    return { label: toolLabel(name, item.arguments), block: { name, input: item.arguments ?? null, output } }
  }
  const started = item.type === 'SubAgentActivity' && item.kind === 'started' ? [item.agent_thread_id] : []
  const spawned =
    item.type === 'CollabAgentToolCall' && item.tool === 'spawn_agent' ? arr(item.receiver_thread_ids) : []
  const children = [...started, ...spawned].flatMap((id) => str(id) ?? [])
  if (children.length > 0)
    return {
      label: toolLabel('spawn_agent', item.agent_path),
      children,
      block: { name: 'spawn_agent', child: children[0] },
    }
  // Any other item only repeats its call, so it is shown only if it failed or was declined.
  const name = str(item.tool) ?? asText(item.type)
  return item.status === 'failed' || item.status === 'declined' ? { label: oneLine(name), block: { name } } : null
}

export function actionIn(item: Json, project: string | null): Action | null {
  const itemFields = itemFieldsOf(item, project)
  if (!itemFields) return null
  const id = str(item.id) ?? ''
  const declined = item.status === 'declined'
  const outcome = { output: '', isError: declined || item.status === 'failed', ...(declined && { declined }) }
  const block = { ...toolBlock(id, itemFields.block.name, null), ...outcome, ...itemFields.block }
  return { ...itemFields, type: 'action', id, block, isNested: id.startsWith('exec-') }
}
