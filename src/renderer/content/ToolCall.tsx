// A call is one line until it is opened.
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
import { searchableText } from '../../shared/searchable.ts'
import type { Doing } from '../history/entry.ts'
import { openChild } from '../history/store.ts'
import { useFind } from '../search/find.ts'
import { Button } from '../ui/controls.tsx'
import { CallContent, inProject } from './CallContent.tsx'

/** Set for the step that is under way. */
export const UnderWay = createContext<Doing>(undefined)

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
/** They are meant for the user to read. */
const OPEN_KINDS: readonly CallKind[] = ['todo', 'question', 'plan']

function subjectOf({ kind, command, edits = [], details }: ToolBlock, isOpen: boolean): string {
  const { todos, questions, request, subject = '' } = details ?? {}
  if (todos && todos.length > 1)
    return `${todos.filter(({ status }) => status === 'done').length} of ${todos.length} done`
  if (isOpen && (kind === 'shell' || todos || questions || (kind === 'plan' && request))) return ''
  if (edits.length > 0 && kind !== 'mcp') return [...new Set(edits.map(({ path }) => inProject(path)))].join(', ')
  return inProject((command ?? subject).slice(0, 400))
}

function Ending({ tool }: { tool: ToolBlock }): ReactNode {
  const doing = use(UnderWay)
  if (toolFailed(tool)) return <span className="failed">{tool.exitCode ? `exit ${tool.exitCode}` : 'failed'}</span>
  if (tool.declined) return <span className="interrupted">declined</span>
  if (tool.output !== null) return null
  return (
    <span className={doing ?? 'interrupted'}>
      {doing === 'waiting' ? 'waiting for you' : (doing ?? 'no result recorded')}
    </span>
  )
}

/** Without `most` it starts open, and shows all of its output. */
export function ToolCall({ tool, most }: { tool: ToolBlock; most?: number }): ReactNode {
  const { kind = 'other', name, child } = tool
  const Icon = ICONS[kind]
  const hasFailed = toolFailed(tool)
  const hasMatch = useFind(({ pattern }) => pattern !== null && searchableText([tool]).search(pattern) >= 0)
  const [chosen, setChosen] = useState<boolean>()
  const isOpen = chosen ?? (hasMatch || !most || hasFailed || OPEN_KINDS.includes(kind))
  return (
    <div className={`tool ${isOpen ? 'is-open' : ''} ${hasFailed ? 'has-failed' : ''}`}>
      <div className="tool-title">
        <Button
          className="opener"
          aria-expanded={isOpen}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => setChosen(!isOpen)}
        >
          <Icon />
          <strong>{kind === 'mcp' ? name.replace(/^mcp_+/, '').replace('__', ' › ') : name}</strong>
          <span className={`clip ${kind === 'shell' ? 'mono' : ''}`}>{subjectOf(tool, isOpen)}</span>
        </Button>
        {child !== undefined && (
          <Button className="link" onClick={() => openChild(child)}>
            <CornerDownRight /> Open the child agent
          </Button>
        )}
        <Ending tool={tool} />
      </div>
      {isOpen && <CallContent tool={tool} most={most} />}
    </div>
  )
}
