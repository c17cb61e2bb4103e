// The lines that a step wrote to a file, from the two states of the file or else from what its calls state.
import { type Writing, writingBetween, writingOfDiff } from '../history/digest/writing.ts'
import type { ChangePart } from './authors/parts.ts'
import type { FilePair } from './pairs.ts'
import type { SnapshotFile } from './snapshot.ts'
import { lossyText } from './text-form.ts'

/** Undefined for a link, a binary file or one that cannot be read. */
async function textOf(file: SnapshotFile | undefined): Promise<string | undefined> {
  if (file?.kind !== 'file') return file?.kind === 'symlink' ? undefined : ''
  const bytes = await file.read().catch(() => null)
  return (bytes && lossyText(bytes)) ?? undefined
}

async function writingsOfPair(pair: FilePair): Promise<Writing[]> {
  const { before, after, unknown } = pair
  const calls = pair.calls()
  const moves = calls.flatMap(({ movedFrom }): Writing[] => (movedFrom ? [{ hunks: [], movedFrom }] : []))
  const edits = calls.map(({ stated }) => stated?.()?.lines())
  const stated = edits.flatMap((lines) => (lines ? writingOfDiff(lines) : []))
  if (moves.length > 0) return [...moves, ...stated]
  // A hunk with line numbers is the tool's own diff, and cannot include what someone else changed meanwhile.
  const areDiffs = edits.length > 0 && edits.every((lines) => lines?.some((line) => line.after !== undefined))
  if (areDiffs || unknown?.after) return stated

  const isOneReading = before?.seenAt !== undefined && before.seenAt === after?.seenAt
  const isSure = !unknown && (isOneReading || !(before?.doubt ?? after?.doubt))
  const isOverwritten = !after?.doubt && edits.at(-1)?.every(({ type }) => type === 'added') === true
  if (!isSure && !isOverwritten && edits.length > 0 && !edits.includes(undefined)) return stated
  if (!isSure && !isOverwritten && (unknown || before?.doubt?.isLikely || after?.doubt?.isLikely)) return stated
  const text = await textOf(after)
  if (!text) return []
  const writing = writingBetween(unknown ? undefined : await textOf(before), text)
  return [isSure || !isOverwritten ? writing : { ...writing, mayRepeat: true }]
}

/** The path that a new file's very content had before the step, which a script may have moved. */
function sourceOf({ change, after }: FilePair, step: readonly FilePair[]): string | undefined {
  if (change !== 'added' || !after?.hashing) return undefined
  return step.find((other) => other.change === 'deleted' && other.before?.version === after.version)?.path
}

/** `step` has all the files that the step changed. `parts` are those of the file's change, where its authors were worked out. */
export async function writingsOf(
  pair: FilePair,
  step: readonly FilePair[],
  parts: readonly ChangePart[] | undefined,
): Promise<Writing[]> {
  const movedFrom = sourceOf(pair, step)
  if (movedFrom !== undefined) return [{ hunks: [], movedFrom }]
  const writings: Writing[] = []
  for (const each of parts?.filter(({ author, caution }) => author === 'agent' && !caution) ?? [pair])
    writings.push(...(await writingsOfPair(each)))
  return writings
}
