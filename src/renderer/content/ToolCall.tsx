import { CornerDownRight, FilePen, SquareTerminal, Wrench } from 'lucide-react'
import { createContext, memo, type ReactNode, use } from 'react'
import { toolFailed } from '../../shared/diagnostics.ts'
import { diffFragments } from '../../shared/diff.ts'
import type { TextEdit, ToolBlock } from '../../shared/model.ts'
import { currentHistory, openChild } from '../history/store.ts'
import { useFind } from '../search/find.ts'
import { Button } from '../ui/controls.tsx'
import { Code } from './Code.tsx'
import { Diff } from './Diff.tsx'
import { keyed } from './keyed.ts'
import { Location } from './Location.tsx'
import { Output } from './Output.tsx'
import { Picture } from './Picture.tsx'

const EDIT_DIFF_MS = 50

/** The step's diff stands above its calls, so those that succeeded need not repeat it. */
export const EditsAreShown = createContext(false)

function inProject(path: string): string {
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

/** One argument a line, with strings unescaped. */
function argumentsOf(input: unknown, shown: readonly (string | undefined)[]): string {
  if (input === null || input === undefined) return ''
  if (typeof input !== 'object') return shown.includes(String(input)) ? '' : String(input)
  return Object.entries(input)
    .filter(([, value]) => !shown.includes(value))
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
    .join('\n')
}

export function ToolCall({ tool, most }: { tool: ToolBlock; most?: number }): ReactNode {
  const { name, command, edits = [], input, output, stderr, exitCode, child, images = [] } = tool
  const Icon = command !== undefined ? SquareTerminal : edits.length > 0 ? FilePen : Wrench
  const hasFailed = toolFailed(tool)
  const isFinding = useFind(({ pattern }) => pattern !== null)
  const repeatsDiff = use(EditsAreShown) && !hasFailed && !tool.declined && !isFinding
  const paths = [...new Set(edits.map(({ path }) => path))]
  const isStated = command !== undefined || edits.length > 0
  // In an excerpt, the diff already says that an edit was made.
  const showsOutput = !most || hasFailed || edits.length === 0 || command !== undefined
  const rest =
    isStated && most
      ? ''
      : argumentsOf(input, [command, ...edits.flatMap(({ path, before, after }) => [path, before, after])])
  return (
    <div className={`tool ${hasFailed ? 'has-failed' : ''}`}>
      <div className="tool-title">
        <Icon />
        <strong>{name}</strong>
        {paths.length === 1 && paths[0] && <Location file={inProject(paths[0])} />}
        <span className="fill" />
        {child !== undefined && (
          <Button className="link" onClick={() => openChild(child)}>
            <CornerDownRight /> Open the child agent
          </Button>
        )}
        {hasFailed && <span className="failed">{exitCode ? `exit ${exitCode}` : 'failed'}</span>}
        {output === null && <span className="interrupted">no result recorded</span>}
      </div>
      {command !== undefined && <Code text={command} hint="sh" most={most} />}
      {keyed(repeatsDiff ? [] : edits).map(([key, edit]) => (
        <div key={key}>
          {paths.length > 1 && <div className="caption">{inProject(edit.path)}</div>}
          <Edit {...edit} most={most} />
        </div>
      ))}
      {rest && <Output text={rest} most={most} />}
      {output && showsOutput && <Output text={output} most={most} isTail={command !== undefined} />}
      {stderr && (
        <div>
          <div className="caption">stderr</div>
          <Output text={stderr} most={most} isTail />
        </div>
      )}
      {keyed(images).map(([key, image]) => (
        <Picture key={key} {...image} />
      ))}
    </div>
  )
}
