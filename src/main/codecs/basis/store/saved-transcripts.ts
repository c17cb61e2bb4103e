// Before a compaction, mentra (basis's runtime) saves the old transcript to a file. An audit event records its path.
import { basename, dirname, isAbsolute, join } from 'node:path'
import { realPath, statOf } from '../../../io/files.ts'
import { str } from '../../../storage/shape.ts'
import type { TranscriptEntry } from '../entries.ts'
import type { AuditEvent } from '../records.ts'
import { type Findings, noFindings, readEntryLog } from './lines.ts'

const FILE_NAME = /[\\/](\d+\.jsonl)$/
const IN_MENTRA_FOLDER = /[\\/](mentra[\\/]workspaces[\\/][0-9a-f]{1,16}[\\/]transcripts[\\/]\d+\.jsonl)$/

/**
 * A CLI store keeps saved transcripts in mentra's folder. Looks beside basis's folder first, then at the recorded path.
 */
function inMentraFolder(database: string, recorded: string): string | undefined {
  const route = IN_MENTRA_FOLDER.exec(recorded)?.[1]
  if (route === undefined) return undefined
  const beside = join(database, '../../../../..', ...route.split(/[\\/]/))
  // A network path would make Windows call the host that the store names.
  const local = isAbsolute(recorded) && !/^[\\/]{2}/.test(recorded)
  return (local ? [beside, recorded] : [beside])
    .filter((path) => statOf(path))
    .map((path) => realPath(path))
    .find((path) => IN_MENTRA_FOLDER.test(path))
}

/**
 * Returns the saved transcripts, oldest first. A file outside the store is used only if it shares an entry
 * with the conversation.
 */
export async function readSavedTranscripts(
  database: string,
  audit: readonly AuditEvent[],
  entries: readonly TranscriptEntry[],
  findings: Findings,
  signal?: AbortSignal,
): Promise<TranscriptEntry[][]> {
  const known = new Set(entries.map(({ id }) => id))

  const read = async (recorded: string): Promise<TranscriptEntry[]> => {
    const name = FILE_NAME.exec(recorded)?.[1]
    const folder = dirname(database)
    const inStore = join('transcripts', name ?? '')
    if (name && statOf(join(folder, inStore))) return (await readEntryLog(folder, inStore, findings, signal)).entries
    const outside = inMentraFolder(database, recorded)
    if (outside === undefined) return []
    const found = noFindings()
    const { entries: log } = await readEntryLog(dirname(outside), basename(outside), found, signal)
    if (!log.some(({ id }) => known.has(id))) return []
    for (const problem of found.problems) findings.problems.push(problem)
    return log
  }

  const logs: TranscriptEntry[][] = []
  const paths = audit.flatMap(({ type, payload }) =>
    type === 'memory_compaction_proposed' ? (str(payload.transcript_path) ?? []) : [],
  )
  for (const recorded of new Set(paths.toReversed())) {
    const log = await read(recorded)
    if (log.length === 0)
      findings.notices.push(`The messages from before a compaction are not shown: ${recorded} was not found.`)
    // Entries without ids could not be merged with the rest.
    logs.unshift(log.filter(({ time }) => time !== null))
    for (const { id } of log) known.add(id)
  }
  return logs
}
