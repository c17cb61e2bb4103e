// The body of an expanded tool call.
import { createContext, memo, type ReactNode, use } from 'react'
import { toolFailed } from '../../shared/diagnostics.ts'
import { diffFragments } from '../../shared/diff.ts'
import type { TextEdit, ToolBlock } from '../../shared/model.ts'
import { useFind } from '../history/find.ts'
import { currentHistory } from '../history/store.ts'
import { LivePath } from '../paths/LivePath.tsx'
import { keyed } from '../ui/keyed.ts'
import { Arguments } from './Arguments.tsx'
import { Code } from './Code.tsx'
import { Diff } from './Diff.tsx'
import { Markdown } from './Markdown.tsx'
import { Output } from './Output.tsx'
import { Picture } from './Picture.tsx'
import { Checklist, Questions } from './TodosAndQuestions.tsx'

const EDIT_DIFF_MS = 50

/** True when the step's diff is shown above its tool calls, so that successful calls need not repeat their edits. */
export const EditsAreShown = createContext(false)

export function inProject(path: string): string {
  const project = currentHistory()?.entry.project
  return project && path.startsWith(project) ? (path.slice(project.length).match(/^[\\/](.+)/s)?.[1] ?? path) : path
}

const Edit = memo(function Edit({ path, before, after, maxLines }: TextEdit & { maxLines?: number }): ReactNode {
  const diff = diffFragments(before, after, EDIT_DIFF_MS)
  return diff.type === 'text' ? (
    <Diff lines={diff.lines} path={path} layout="fragment" maxLines={maxLines && maxLines * 2} />
  ) : (
    <Code text={after} hint={path} maxLines={maxLines} />
  )
})

/** Pretty-prints JSON output, unless parsing would lose something, such as the digits of a large number. */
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

export function CallContent({ tool, maxLines }: { tool: ToolBlock; maxLines?: number }): ReactNode {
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
  // While find is active everything is shown, because a match may be in a part that is normally hidden.
  const isFinding = useFind(({ pattern }) => pattern !== null)
  const repeatsDiff = use(EditsAreShown) && !wentWrong && !isFinding
  const isAboutOne = new Set(edits.map(({ path }) => path)).size <= 1
  const inputShownAs = todos ?? questions ?? (maxLines ? (command ?? edits[0] ?? request) : undefined)
  const resultShownAs =
    todos ?? report ?? (kind === 'plan' ? request : undefined) ?? questions?.every(({ answer }) => answer !== null)
  const isOutputRedundant = resultShownAs || (maxLines && edits.length > 0 && command === undefined)
  const shown = [
    command,
    request,
    kind === 'read' ? tool.details?.subject : undefined,
    ...edits.flatMap(({ path, before, after }) => [path, before, after]),
  ]
  return (
    <>
      {command !== undefined && <Code text={command} hint="sh" what="the command" maxLines={maxLines} />}
      {keyed(repeatsDiff ? [] : edits).map(([key, edit]) => (
        <div key={key}>
          {!isAboutOne && (
            <div className="caption">
              <LivePath target={{ path: inProject(edit.path) }}>{inProject(edit.path)}</LivePath>
            </div>
          )}
          <Edit {...edit} maxLines={maxLines} />
        </div>
      ))}
      {todos && <Checklist todos={todos} />}
      {questions && <Questions questions={questions} />}
      {request && <Prose caption={kind === 'agent' ? 'Task' : undefined} text={request} />}
      {(inputShownAs === undefined || isFinding) && <Arguments input={input} shown={shown} maxLines={maxLines} />}
      {report && <Prose caption="Report" text={report} />}
      {output && (wentWrong || isFinding || !isOutputRedundant) && (
        <Output text={kind === 'mcp' ? indented(output) : output} maxLines={maxLines} isTail={command !== undefined} />
      )}
      {reminders && (
        <div>
          <div className="caption">Reminders for the model</div>
          <Output text={reminders.join('\n\n')} maxLines={maxLines} />
        </div>
      )}
      {stderr && (
        <div>
          <div className="caption">stderr</div>
          <Output text={stderr} maxLines={maxLines} isTail />
        </div>
      )}
      {keyed(images).map(([key, image]) => (
        <Picture key={key} {...image} />
      ))}
    </>
  )
}
