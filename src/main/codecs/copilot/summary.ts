// What the library shows of a session or a subagent, without reading the whole log.
import { messageOf } from '../../../shared/errors.ts'
import type { Problem } from '../../../shared/model.ts'
import type { Summarized } from '../../history/history.ts'
import { factsIn } from '../../history/line-history.ts'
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

/** The session's name, which is empty where it has none, or the problem that keeps its workspace.yaml from being read. */
export async function workspaceOf(log: string): Promise<{ name: string; problem?: Problem }> {
  const file = sideFile(log, WORKSPACE)
  if (!file) return { name: '' }
  const { parse } = await import('yaml')
  const text = toText(firstBytes(file, WORKSPACE_BYTES)).replace(/\r\n?/g, '\n')
  try {
    // The failsafe schema reads a name such as 2024 as text.
    const { name, summary } = obj(parse(text, { schema: 'failsafe', logLevel: 'error' }))
    return { name: storedTitle(str(name ?? summary)) }
  } catch (error) {
    const [reason] = messageOf(error).split(':\n')
    return { name: '', problem: { file, line: null, message: `The session’s name cannot be read: ${reason}.` } }
  }
}

function summarizeSubagent(ref: CopilotRef, subagent: Subagent): Summarized {
  const { source, id, path, project, parent } = ref
  const facts = [...factsIn(recordsFrom(path, subagent.start, subagent.end), (record) => factOf(ref, record))]
  const { request, startedAt } = openingOf(facts)
  const { status, openEnded, updatedAt, latest } = closingOf(facts)
  const title = subagent.title || (request ?? 'Subagent')
  return { summary: { source, id, project, parent, title, status, startedAt, updatedAt }, openEnded, latest }
}

export async function summarize(ref: CopilotRef): Promise<Summarized> {
  if (ref.subagent) return summarizeSubagent(ref, ref.subagent)
  const { summary, ...rest } = summarizeFile(ref, (record) => factOf(ref, record))
  const title = (await workspaceOf(ref.path)).name || summary.title
  const startedAt = ref.forkedAt ?? summary.startedAt
  return { summary: { ...summary, title, startedAt }, ...rest, isFork: ref.forkedAt !== null, memo: ref.outline }
}
