// Opens a rollout as a history, and adds what the shared graph builder cannot know.
import type { OpenHistory, OpenOptions } from '../../history/history.ts'
import { type LineSource, openLines, type ReadState } from '../../history/line-history.ts'
import { maskCredentials } from '../../history/urls.ts'
import { parseJson } from '../../storage/json.ts'
import { str } from '../../storage/shape.ts'
import type { FileRef } from '../history-files.ts'
import { factOf, headerIn, type Rollout, rolloutOf } from './records.ts'
import { rollouts } from './stores.ts'

const TORN_TEXT = /"content":\[\{(?:"type":"text",)?"text":"((?:[^"\\]|\\u[0-9a-f]{4}|\\[^u])+)/

/** The text that a torn last line starts with, where that line can only be the model's reply. */
function partialReplyIn({ file, builder }: ReadState): string | undefined {
  const text = builder.awaitsReply() && TORN_TEXT.exec(file.tornText())?.[1]
  return text ? str(parseJson(`"${text}"`).value)?.replace(/\ufffd$/, '') : undefined
}

function complete({ id, header, project }: Rollout, history: OpenHistory, reading: ReadState): OpenHistory {
  const { graph } = history
  const partialReply = partialReplyIn(reading)
  const uncounted = reading.builder.uncountedSteps()
  if (graph.stop && partialReply) graph.stop.partialReply = partialReply
  // locode ignores a file without a header, and would take an id that starts with a hyphen for an option.
  if (header.session_id === id && !id.startsWith('-')) graph.resume = { cwd: project, argv: ['locode', '--resume', id] }
  if (graph.tokens && uncounted > 0) {
    const calls = uncounted === 1 ? '1 model call has' : `${uncounted} model calls have`
    graph.notices.push(
      `Token totals are a lower bound: locode records only the last call of a run, and ${calls} no token count.`,
    )
  }
  return history
}

export function openRollout(ref: FileRef, options?: OpenOptions): Promise<OpenHistory> {
  const rollout = rolloutOf(ref)
  const childIds = rollouts.childrenOf(ref)
  const source: LineSource = {
    factOf: factOf.bind(null, rollout),
    observe(record) {
      if (rollout.header.session_id !== undefined) return
      rollout.header = headerIn(record)
      rollout.project = str(rollout.header.cwd) || ref.project
    },
    prepare() {
      rollout.childIds = childIds()
    },
    mask: (line) => line.replace(/"remote"\s*:\s*"[^"]*"/g, maskCredentials),
    graphOptions: () => ({ project: rollout.project, children: rollout.childIds, branchMark: 'other branch' }),
    complete: (history, reading) => complete(rollout, history, reading),
  }
  return openLines(ref.path, source, options)
}
