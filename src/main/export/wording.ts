// What the Markdown and the HTML export both say, as plain text.

import { describeBlindSpots } from '../../shared/blind-spots.ts'
import { type ChangedFile, describeCounts, isAgents } from '../../shared/changes.ts'
import type { Diagnostic } from '../../shared/diagnostics.ts'
import { compactNumber, formatBytes, formatTime, tokenTotal } from '../../shared/format.ts'
import type { Field, ImageBlock, ToolBlock } from '../../shared/model.ts'
import { askedText } from '../history/call-details.ts'
import { describeMasking } from '../history/wording.ts'
import { sourceName } from '../library/sources.ts'
import type { NetFile } from './changes.ts'
import type { NetChange, Report } from './report.ts'

const TAIL_LINES = 40
const TAIL_LENGTH = 8000

export const SIGNS = { added: '+', removed: '-', context: ' ', gap: '@@ ' } as const

export function factsOf({ overview, length, firstStep }: Report): Field[] {
  const { source, id, project, parent, startedAt, updatedAt, toolCalls, toolErrors, tokens, branch, from } = overview
  const times = [...new Set([startedAt, updatedAt].flatMap((time) => (time === null ? [] : formatTime(time))))]
  const ofAll = branch === null ? '' : from ? ', in the whole history' : ', on all branches'
  const steps = length === 1 ? `step ${firstStep}` : `steps ${firstStep}–${firstStep + length - 1}`
  const facts = {
    Source: sourceName(source),
    Project: project,
    History: id,
    'Started by': parent,
    Range: branch !== null && `Only ${steps} of one branch`,
    Time: times.length > 0 && `${times.join(' to ')} (${Intl.DateTimeFormat().resolvedOptions().timeZone})`,
    'Tool calls': toolCalls > 0 && `${toolCalls.toLocaleString('en-US')}, ${toolErrors} failed${ofAll}`,
    Tokens: tokens && `${compactNumber(tokenTotal(tokens))}${ofAll}`,
  }
  return Object.entries(facts).flatMap(([name, value]) => (value ? { name, value } : []))
}

export function endingOf({ exitCode, isError, output, child }: ToolBlock): string {
  const result = exitCode ? `exit ${exitCode}` : isError ? 'failed' : output === null && 'no result'
  return [result, child && `started history ${child}`].filter(Boolean).join(' · ')
}

/** A call's input, unless its command or its edits show it. */
export function inputOf(tool: ToolBlock): string | null {
  const { command, edits, input } = tool
  if (command !== undefined || edits?.length || input === undefined) return null
  const asked = askedText(tool)
  if (asked !== undefined) return asked
  const line = typeof input === 'string' ? input : JSON.stringify(input)
  return line.length <= 100 || typeof input === 'string' ? line : JSON.stringify(input, null, 2)
}

export function omission(bytes: number | undefined): string {
  return bytes ? ` (without its first ${formatBytes(bytes)})` : ''
}

/** The end of a diagnostic. The conversation has all of it. */
export function tailOf({ title, text, merged }: Diagnostic): { title: string; text: string } {
  const whole = text.trimEnd()
  const tail = whole.slice(-TAIL_LENGTH).split('\n').slice(-TAIL_LINES).join('\n')
  const remarks = [merged && 'merged with stdout', tail.length < whole.length && 'last lines'].filter(Boolean)
  return { title: [title, ...remarks].join(', '), text: tail }
}

export function describeImage({ caption, mediaType, data }: ImageBlock): string {
  return `${caption ?? 'Image'} (${mediaType}, ${formatBytes(Buffer.byteLength(data, 'base64'))})`
}

export function footerText({ masked, isMasking }: Report): string {
  return `Exported by Backtrail. ${describeMasking(isMasking ? masked : null)}`
}

export function headingOf({ path, from, change, added, removed }: ChangedFile): { name: string; facts: string } {
  const lines = added || removed ? `, +${added} −${removed}` : ''
  return { name: from === undefined ? path : `${from} → ${path}`, facts: `${change}${lines}` }
}

/** The Changes section in order: its text, the agent's files, and other authors' files under their own heading. */
export async function* changesSection({
  counts,
  blindSpots,
  files,
  failure,
}: NetChange): AsyncGenerator<{ id: string; heading: string; sentences: string[] } | NetFile> {
  if (failure || counts.files > 0 || blindSpots.length > 0) {
    const sentences = [failure ?? describeCounts(counts), ...describeBlindSpots(blindSpots)]
    yield { id: 'changes', heading: 'Changes', sentences }
  }
  let isAmongOthers = false
  for await (const file of files()) {
    if (!isAmongOthers && !isAgents(file)) {
      isAmongOthers = true
      yield {
        id: 'others',
        heading: 'Changed by others, or unclear',
        sentences: ['These files are not in the totals.'],
      }
    }
    yield file
  }
}
