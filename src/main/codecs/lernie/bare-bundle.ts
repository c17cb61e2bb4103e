// Reads the conversation from the tree at the branch's tip, for a git bundle that came without its step folders.

import { diagnosticsOf } from '../../../shared/diagnostics.ts'
import type { Block } from '../../../shared/model.ts'
import { callsLabel } from '../../history/labels.ts'
import { replyLabel } from '../../history/message-labels.ts'
import type { Repository } from '../../storage/git/repository.ts'
import { asText, type Json, obj, str } from '../../storage/shape.ts'
import { addResults, newCall } from './calls.ts'
import { type MessageEntry, messageEntry } from './entries.ts'
import { transcriptAt } from './transcript.ts'

function replyEntry(id: string, content: readonly Json[], results: readonly Json[], file: string): MessageEntry {
  const calls = content
    .filter(({ type }) => type === 'tool_use')
    .map((use) => newCall(asText(use.id), asText(use.name), use.input))
  addResults(calls, results)
  const said = content.flatMap(({ type, text }) =>
    type === 'text' || type === 'thinking' ? ({ type, text: asText(text) } as const) : [],
  )
  const blocks: Block[] = [...said, ...calls.map(({ block }) => block)]
  const label = callsLabel(calls) || replyLabel(said.at(-1)?.text ?? 'Empty reply')
  const outcome = calls.some(({ block }) => block.isError) ? 'failed' : 'ok'
  const hasDiagnostics = diagnosticsOf({ blocks }).length > 0
  return {
    node: { id, parent: null, aliases: [], kind: 'step', label, outcome, time: null, hasDiagnostics },
    before: null,
    after: null,
    body: async () => ({ blocks, fields: [] }),
    raw: () => [{ file, line: null, text: asText(content) }],
  }
}

export async function transcriptEntries(repository: Repository, agent: string, tip: string): Promise<MessageEntry[]> {
  const turns = await transcriptAt(repository, tip)
  const results = turns.flatMap(({ role, content }) => (role === 'tool' ? content.map(obj) : []))
  const entries = turns.flatMap(({ role, content }, index) => {
    const id = `entry-${index + 1}`
    if (role === 'user') return messageEntry(agent, id, str(obj(content[0]).text) ?? '', repository.path)
    return role === 'assistant' ? replyEntry(id, content.map(obj), results, repository.path) : []
  })
  return entries.map((entry) => (entry === entries.at(-1) ? { ...entry, before: tip, after: tip } : entry))
}
