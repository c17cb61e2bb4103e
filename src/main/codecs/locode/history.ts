// A rollout as a history: what the builder cannot know of it.
import { dirname } from 'node:path'
import type { OpenHistory, OpenOptions, Summarized } from '../../history/history.ts'
import {
  type FactReader,
  type LineSource,
  openLines,
  type Reading,
  readClosing,
  readOpening,
} from '../../history/line-history.ts'
import { maskCredentials } from '../../history/urls.ts'
import { parseJson } from '../../storage/json.ts'
import { str } from '../../storage/shape.ts'
import { factOf, headerIn, type Rollout } from './records.ts'
import { type LocodeRef, rolloutsIn } from './stores.ts'

const TORN_TEXT = /"content":\[\{(?:"type":"text",)?"text":"((?:[^"\\]|\\u[0-9a-f]{4}|\\[^u])+)/

/** The text that a torn last line starts with, where that line can only be the model's reply. */
function partialReplyIn({ file, builder }: Reading): string | undefined {
  const text = builder.awaitsReply() && TORN_TEXT.exec(file.tornText())?.[1]
  return text ? str(parseJson(`"${text}"`).value)?.replace(/\ufffd$/, '') : undefined
}

function complete(
  { id }: LocodeRef,
  { header, project }: Rollout,
  history: OpenHistory,
  reading: Reading,
): OpenHistory {
  const { graph } = history
  const [partialReply, uncounted] = [partialReplyIn(reading), reading.builder.uncountedSteps()]
  if (graph.stop && partialReply) graph.stop.partialReply = partialReply
  // locode ignores a file without a header, and would take an id that starts with a hyphen for an option.
  if (header.session_id === id && !id.startsWith('-')) graph.resume = { cwd: project, argv: ['locode', '--resume', id] }
  if (graph.tokens && uncounted > 0) {
    const calls = uncounted === 1 ? '1 model call has' : `${uncounted} model calls have`
    graph.notices.push(
      `Token totals are a lower bound: locode records only the last call of a run, and ${calls} no count.`,
    )
  }
  const masked = (text: string): string => text.replace(/"remote"\s*:\s*"[^"]*"/g, maskCredentials)
  return {
    ...history,
    raw: async (node) => (await history.raw(node)).map((raw) => ({ ...raw, text: masked(raw.text) })),
  }
}

export function openRollout(ref: LocodeRef, options?: OpenOptions): Promise<OpenHistory> {
  const rollout: Rollout = { header: {}, project: ref.project, childIds: [] }
  /** The rollouts in the same folder, by path, so that each header is read once. */
  const siblings = new Map<string, LocodeRef>()
  const source: LineSource = {
    factOf: (record, ordinal) => factOf(record, ordinal, rollout),
    observe(record) {
      if (rollout.header.session_id !== undefined) return
      rollout.header = headerIn(record)
      rollout.project = str(rollout.header.cwd) || ref.project
    },
    prepare() {
      for (const sibling of rolloutsIn(dirname(ref.path), (path) => !siblings.has(path)))
        siblings.set(sibling.path, sibling)
      rollout.childIds = [...siblings.values()].filter(({ parent }) => parent === ref.id).map(({ id }) => id)
    },
    setting: () => ({ project: rollout.project, children: rollout.childIds, branchMark: 'other branch' }),
    complete: (history, reading) => complete(ref, rollout, history, reading),
  }
  return openLines(ref.path, source, options)
}

export function summarizeRollout({ source, id, path, project, parent }: LocodeRef): Summarized {
  const read: FactReader = (record, ordinal) => factOf(record, ordinal, { header: {}, project, childIds: [] })
  const { request, startedAt } = readOpening(path, read)
  const { status, openEnded, updatedAt } = readClosing(path, read)
  const title = request ?? 'Session without a prompt'
  return { summary: { source, id, project, parent, title, status, startedAt, updatedAt }, openEnded }
}
