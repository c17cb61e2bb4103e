// The conversation so far as Markdown, with its secrets masked, for an agent that cannot be given the conversation itself.

import type { HistoryNode } from '../../shared/model.ts'
import { Masker } from '../export/masking.ts'
import { forPrinting } from '../history/readable-body.ts'
import type { HistoryTree } from '../history/tree.ts'
import { pacer } from '../io/pacing.ts'
import { printable } from '../io/printable.ts'

export interface SummaryFacts {
  title: string
  agent: string
  /** Says where the files are now. */
  folderNote: string | null
}

/**
 * What the user or the model wrote in a node, without injected text. It is pasted into a terminal, which would act on
 * control characters. Masking comes first, since it recognises some secrets by the tags around them.
 */
export async function textOfNode(tree: HistoryTree, node: HistoryNode, masker = new Masker(null)): Promise<string> {
  const texts = (await tree.history.body(node.id)).blocks.filter((block) => block.type === 'text')
  const { blocks } = forPrinting(node, masker.body({ blocks: texts, fields: [] }))
  return printable(blocks.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n\n')).trim()
}

/** Prompts and replies are given whole. Each step's calls take one line, without their output. */
export async function summaryOf(tree: HistoryTree, kept: readonly HistoryNode[], facts: SummaryFacts): Promise<string> {
  const masker = new Masker(await import('../secrets/secrets.ts'))
  const pace = pacer()
  const parts = [
    `# ${masker.label(facts.title)}`,
    masker.text(`This is a summary of a conversation with ${facts.agent} so far. ${facts.folderNote ?? ''}`.trim()),
  ]
  let speaker = ''
  for (const node of kept.filter(({ kind }) => kind === 'prompt' || kind === 'step')) {
    const heading = node.kind === 'prompt' ? '## User' : '## Agent'
    if (heading !== speaker || node.kind === 'prompt') parts.push(heading)
    speaker = heading
    const text = await textOfNode(tree, node, masker)
    if (text) parts.push(text)
    if (node.tools?.length)
      parts.push(`- ${masker.label(node.label)}${node.outcome === 'ok' ? '' : ` (${node.outcome})`}`)
    await pace()
  }
  return `${printable(parts.join('\n\n'))}\n`
}
