// A tool call is shown as one line until it is expanded.
import {
  Bot,
  CornerDownRight,
  FilePen,
  FileText,
  ListChecks,
  type LucideIcon,
  MessageCircleQuestion,
  NotebookText,
  Plug,
  SquareTerminal,
  Wrench,
} from 'lucide-react'
import { createContext, type ReactNode, use, useState } from 'react'
import { toolFailed } from '../../shared/diagnostics.ts'
import type { CallKind, ToolBlock } from '../../shared/model.ts'
import type { FileTarget } from '../../shared/opening-files.ts'
import { searchableText } from '../../shared/searchable.ts'
import type { StepActivity } from '../history/entry.ts'
import { useFind } from '../history/find.ts'
import { openChild } from '../history/store.ts'
import { menuHandlers, offerPaths } from '../paths/path-menu.ts'
import { pathsIn } from '../paths/paths-in-text.ts'
import { Button } from '../ui/controls.tsx'
import { CallContent, inProject } from './CallContent.tsx'

/** Set inside the step that is in progress. */
export const StepActivityContext = createContext<StepActivity>(undefined)

const ICONS: Record<CallKind, LucideIcon> = {
  shell: SquareTerminal,
  read: FileText,
  edit: FilePen,
  todo: ListChecks,
  question: MessageCircleQuestion,
  plan: NotebookText,
  agent: Bot,
  mcp: Plug,
  other: Wrench,
}
/** These kinds of call start expanded, because they are addressed to the user. */
const OPEN_KINDS: readonly CallKind[] = ['todo', 'question', 'plan']

function subjectOf({ kind, command, edits = [], details }: ToolBlock, isOpen: boolean): string {
  const { todos, questions, request, subject = '' } = details ?? {}
  if (todos && todos.length > 1)
    return `${todos.filter(({ status }) => status === 'done').length} of ${todos.length} done`
  if (isOpen && (kind === 'shell' || todos || questions || (kind === 'plan' && request))) return ''
  if (edits.length > 0 && kind !== 'mcp') return [...new Set(edits.map(({ path }) => inProject(path)))].join(', ')
  return inProject((command ?? subject).slice(0, 400))
}

/** The files that a call edits or reads, or else those that its command names. */
function pathsOf({ kind, command, edits = [], details: { subject } = {} }: ToolBlock): FileTarget[] {
  if (edits.length > 0) return edits.map(({ path }) => ({ path: inProject(path) }))
  if (subject && command === undefined && /^([\\/]|\w:[\\/])/.test(subject) && (kind === 'read' || kind === 'edit'))
    return [{ path: inProject(subject) }]
  return pathsIn(command ?? subject ?? '').map(({ path, line }) => ({ path: inProject(path), line }))
}

function CallStatus({ tool }: { tool: ToolBlock }): ReactNode {
  const activity = use(StepActivityContext)
  if (toolFailed(tool)) return <span className="failed">{tool.exitCode ? `exit ${tool.exitCode}` : 'failed'}</span>
  if (tool.declined) return <span className="interrupted">declined</span>
  if (tool.output !== null) return null
  return (
    <span className={activity ?? 'interrupted'}>
      {activity === 'waiting' ? 'waiting for you' : (activity ?? 'no result recorded')}
    </span>
  )
}

/** Without `maxLines`, the call starts expanded and shows all of its output. */
export function ToolCall({ tool, maxLines }: { tool: ToolBlock; maxLines?: number }): ReactNode {
  const { kind = 'other', name, child } = tool
  const Icon = ICONS[kind]
  const hasFailed = toolFailed(tool)
  const hasMatch = useFind(({ pattern }) => pattern !== null && searchableText([tool]).search(pattern) >= 0)
  const [chosen, setChosen] = useState<boolean>()
  const isOpen = chosen ?? (hasMatch || !maxLines || hasFailed || OPEN_KINDS.includes(kind))
  return (
    <div className={`tool ${isOpen ? 'is-open' : ''} ${hasFailed ? 'has-failed' : ''}`}>
      <div className="tool-title">
        <Button
          className="opener"
          aria-expanded={isOpen}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => setChosen(!isOpen)}
          {...menuHandlers((anchor) => offerPaths(anchor, pathsOf(tool)))}
        >
          <Icon />
          <strong>{kind === 'mcp' ? name.replace(/^mcp_+/, '').replace('__', ' › ') : name}</strong>
          <span className={`clip ${kind === 'shell' ? 'mono' : ''}`}>{subjectOf(tool, isOpen)}</span>
        </Button>
        {child !== undefined && (
          <Button className="link" onClick={() => openChild(child)}>
            <CornerDownRight /> Open the subagent
          </Button>
        )}
        <CallStatus tool={tool} />
      </div>
      {isOpen && <CallContent tool={tool} maxLines={maxLines} />}
    </div>
  )
}
