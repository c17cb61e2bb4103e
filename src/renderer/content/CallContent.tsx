// What an opened call shows.
import { createContext, memo, type ReactNode, use } from 'react'
import { toolFailed } from '../../shared/diagnostics.ts'
import { diffFragments } from '../../shared/diff.ts'
import type { TextEdit, ToolBlock } from '../../shared/model.ts'
import { currentHistory } from '../history/store.ts'
import { useFind } from '../search/find.ts'
import { Arguments } from './Arguments.tsx'
import { Checklist, Questions } from './Asked.tsx'
import { Code } from './Code.tsx'
import { Diff } from './Diff.tsx'
import { keyed } from './keyed.ts'
import { Markdown } from './Markdown.tsx'
import { Output } from './Output.tsx'
import { Picture } from './Picture.tsx'

const EDIT_DIFF_MS = 50

/** The step's diff stands above its calls, so those that succeeded need not repeat it. */
export const EditsAreShown = createContext(false)

export function inProject(path: string): string {
  const project = currentHistory()?.entry.project
  return project && path.startsWith(project) ? (path.slice(project.length).match(/^[\\/](.+)/s)?.[1] ?? path) : path
}

const Edit = memo(function Edit({ path, before, after, most }: TextEdit & { most?: number }): ReactNode {
  const diff = diffFragments(before, after, EDIT_DIFF_MS)
  return diff.type === 'text' ? (
    <Diff lines={diff.lines} path={path} layout="fragment" most={most && most * 2} />
  ) : (
    <Code text={after} hint={path} most={most} />
  )
})

/** Only where nothing is lost by it, as the digits of a large number would be. */
function indented(output: string): string {
  try {
    const value: unknown = JSON.parse(output)
    return JSON.stringify(value) === output.trim() ? JSON.stringify(value, null, 2) : output
  } catch {
    return output
  }
}

function Prose({ caption, text }: { caption: string | undefined; text: string }): ReactNode {
  return (
    <div className="call-part">
      {caption && <div className="minor">{caption}</div>}
      <Markdown text={text} />
    </div>
  )
}

export function CallContent({ tool, most }: { tool: ToolBlock; most?: number }): ReactNode {
  const {
    kind,
    input,
    output,
    stderr,
    images = [],
    details: { todos, questions, request, report, reminders } = {},
  } = tool
  const { command, edits = [] } = kind === 'mcp' ? ({} as Partial<ToolBlock>) : tool
  const wentWrong = toolFailed(tool) || tool.declined
  // A match may lie in what is otherwise left out.
  const isFinding = useFind(({ pattern }) => pattern !== null)
  const repeatsDiff = use(EditsAreShown) && !wentWrong && !isFinding
  const isAboutOne = new Set(edits.map(({ path }) => path)).size <= 1
  const isStated = todos ?? questions ?? (most ? (command ?? edits[0] ?? request) : undefined)
  const isAnswered =
    todos ?? report ?? (kind === 'plan' ? request : undefined) ?? questions?.every(({ answer }) => answer !== null)
  const isTold = isAnswered || (most && edits.length > 0 && command === undefined)
  const shown = [
    command,
    request,
    kind === 'read' ? tool.details?.subject : undefined,
    ...edits.flatMap(({ path, before, after }) => [path, before, after]),
  ]
  return (
    <>
      {command !== undefined && <Code text={command} hint="sh" most={most} />}
      {keyed(repeatsDiff ? [] : edits).map(([key, edit]) => (
        <div key={key}>
          {!isAboutOne && <div className="caption">{inProject(edit.path)}</div>}
          <Edit {...edit} most={most} />
        </div>
      ))}
      {todos && <Checklist todos={todos} />}
      {questions && <Questions questions={questions} />}
      {request && <Prose caption={kind === 'agent' ? 'Task' : undefined} text={request} />}
      {(isStated === undefined || isFinding) && <Arguments input={input} shown={shown} most={most} />}
      {report && <Prose caption="Report" text={report} />}
      {output && (wentWrong || isFinding || !isTold) && (
        <Output text={kind === 'mcp' ? indented(output) : output} most={most} isTail={command !== undefined} />
      )}
      {reminders && (
        <div>
          <div className="caption">Told to the model</div>
          <Output text={reminders.join('\n\n')} most={most} />
        </div>
      )}
      {stderr && (
        <div>
          <div className="caption">stderr</div>
          <Output text={stderr} most={most} isTail />
        </div>
      )}
      {keyed(images).map(([key, image]) => (
        <Picture key={key} {...image} />
      ))}
    </>
  )
}
