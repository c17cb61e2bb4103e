// What the library shows of a session or a subagent, without reading the whole log.
import type { Summarized } from '../../history/history.ts'
import { storedTitle } from '../../history/message-labels.ts'
import { closingOf, openingOf } from '../../history/summary.ts'
import { firstBytes, toText } from '../../io/files.ts'
import { recordsFrom } from '../../storage/growing-file.ts'
import { obj, str } from '../../storage/shape.ts'
import { summarizeFile } from '../history-files.ts'
import { factOf } from './facts.ts'
import type { Subagent } from './outline.ts'
import { type CopilotRef, sideFile, WORKSPACE } from './stores.ts'

const WORKSPACE_BYTES = 256 * 1024

/** Empty where the session has no name, or its workspace.yaml is missing or damaged. */
async function nameOf(log: string): Promise<string> {
  const path = sideFile(log, WORKSPACE)
  if (!path) return ''
  const { parse } = await import('yaml')
  try {
    // The failsafe schema reads a name such as 2024 as text.
    const { name, summary } = obj(
      parse(toText(firstBytes(path, WORKSPACE_BYTES)), { schema: 'failsafe', logLevel: 'error' }),
    )
    return storedTitle(str(name ?? summary))
  } catch {
    return ''
  }
}

function summarizeSubagent(ref: CopilotRef, subagent: Subagent): Summarized {
  const { source, id, path, project, parent } = ref
  const facts = () =>
    recordsFrom(path, subagent.start, subagent.end).flatMap((record) =>
      [factOf(ref, record)].filter((fact) => fact !== null),
    )
  const { request, startedAt } = openingOf(facts())
  const { status, openEnded, updatedAt, latest } = closingOf(facts())
  const title = subagent.title || (request ?? 'Subagent')
  return { summary: { source, id, project, parent, title, status, startedAt, updatedAt }, openEnded, latest }
}

export async function summarize(ref: CopilotRef): Promise<Summarized> {
  if (ref.subagent) return summarizeSubagent(ref, ref.subagent)
  const { summary, ...rest } = summarizeFile(ref, (record) => factOf(ref, record))
  const title = (await nameOf(ref.path)) || summary.title
  const startedAt = ref.forkedAt ?? summary.startedAt
  return { summary: { ...summary, title, startedAt }, ...rest, isFork: ref.forkedAt !== null }
}
