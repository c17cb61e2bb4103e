// The lines that one call wrote to a file, by its evidence alone.
import type { FileEvent } from '../../../files/events.ts'
import { type Writing, writingBetween, writingOfDiff } from '../../../history/digest/writing.ts'
import { projectPath } from '../../../history/paths.ts'

function textIn(event: FileEvent | undefined): string | undefined {
  if (event?.type !== 'content') return undefined
  return event.content === 'absent' ? '' : event.content()?.text
}

export function writingsIn(events: readonly FileEvent[], path: string, root: string | null): Writing[] {
  const own = events.filter((event) => event.path === path)
  const move = events.find(
    (event) =>
      event.type === 'possible-write' && event.transfer?.isMove && [event.path, event.transfer.target].includes(path),
  )
  const source = move?.type === 'possible-write' ? move.transfer?.source : undefined
  const writings = own.flatMap((event, index): Writing[] => {
    if (event.type !== 'change') return []
    const isWhole = !event.edit && own[index + 1]?.type === 'content'
    const before = own[index - 1]
    const isNew = before?.type === 'content' && before.content === 'absent'
    const lines = isWhole && isNew ? undefined : event.stated?.()?.lines()
    if (lines?.some(({ after }) => after !== undefined)) return [writingOfDiff(lines)]
    const text = textIn(own[index + 1])
    if (text !== undefined) return [writingBetween(textIn(before), text)]
    // Without the tool's diff, an edit states only fragments of lines.
    const original = textIn(before)
    const edited = original === undefined ? null : event.edit?.()?.forward(original)
    return typeof edited === 'string' ? [writingBetween(original, edited)] : lines ? [writingOfDiff(lines)] : []
  })
  return source === undefined ? writings : [{ hunks: [], movedFrom: projectPath(root, source) }, ...writings]
}
