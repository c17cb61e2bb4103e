import { diffTexts } from '../../shared/diff.ts'
import { compactNumber, counted, durationOf, formatDuration, formatTime, tokenTotal } from '../../shared/format.ts'
import type { Block, HistoryNode } from '../../shared/model.ts'
import { drawGutter } from '../engine/history/gutter.ts'
import { resumeCommand } from '../engine/history/resume.ts'
import { stopTail } from '../engine/history/stop-tail.ts'
import type { Tree } from '../engine/history/tree.ts'
import { sourceName } from '../engine/sources.ts'
import type { Library } from '../library/library.ts'
import { type CommonOptions, type Opened, openHistory } from './context.ts'
import { describeProblem, statusPart } from './readable.ts'
import { print, toJson, writeBytes } from './terminal.ts'

const DOTS = { ok: '●', failed: '✕', interrupted: '◌' } as const
const TAIL_LINES = 12
const EDIT_DIFF_MS = 1000

export interface ShowOptions extends CommonOptions {
  /** The graph alone, without each node's content. */
  brief?: boolean
}

/** A node at a time, since the whole may not fit in one string. */
async function showJson({ entry, tree }: Opened): Promise<void> {
  const { key: _key, places: _places, ...summary } = entry
  const { nodes, resume, ...graph } = tree.history.graph
  const head = { ...graph, ...summary, resume: resumeCommand(resume) }
  await writeBytes(`${toJson(head).slice(0, -2)},\n  "nodes": [`)
  for (const [row, node] of nodes.entries()) {
    await writeBytes(`${row > 0 ? ',' : ''}\n    ${toJson({ ...node, ...(await tree.history.body(node.id)) }, 0)}`)
  }
  await writeBytes('\n  ]\n}\n')
}

function linesOf(block: Block): string[] {
  switch (block.type) {
    case 'image':
      return [`(${block.caption ?? block.mediaType})`]
    case 'note':
      return [`${block.code ?? block.severity}: ${block.text}`]
    case 'log':
    case 'plain':
      return [`${block.title}:`, block.text]
    case 'thinking':
      return [`(thinking) ${block.text}`]
    case 'text':
      return [block.text]
    case 'tool': {
      const edits = block.edits?.flatMap(({ path, before, after }) => {
        const diff = diffTexts(before && `${before}\n`, after && `${after}\n`, EDIT_DIFF_MS)
        const lines = diff.type === 'text' ? diff.lines : []
        return [
          `${block.name} ${path}`,
          ...lines.map(({ type, text }) => `${{ added: '+', removed: '-', context: ' ', gap: '⋯' }[type]} ${text}`),
        ]
      })
      const call =
        block.command === undefined
          ? (edits ?? [`${block.name} ${JSON.stringify(block.input)}`])
          : [`$ ${block.command}`]
      return [...call, block.output ?? '(no result)', ...(block.stderr ? ['stderr:', block.stderr] : [])]
    }
  }
}

async function printNode(tree: Tree, node: HistoryNode, row: number, brief: boolean): Promise<void> {
  const gutter = tree.gutter(row)
  const duration = durationOf(node)
  const marks = [...(node.marks ?? []).map(({ text }) => text), ...(node.children ?? []).map((child) => `→ ${child}`)]
  const facts = [
    node.id,
    node.time === null ? '' : formatTime(node.time),
    duration === null ? '' : formatDuration(duration),
  ]
  const style = node.outcome === 'failed' ? 'red' : node.kind === 'prompt' ? 'bold' : 'reset'
  await print(
    drawGutter(gutter, DOTS[node.outcome]),
    [style, node.label],
    ['yellow', marks.map((mark) => ` [${mark}]`).join('')],
    ['dim', `  ${facts.filter(Boolean).join('  ')}`],
  )
  if (brief) return
  const margin = `${drawGutter({ ...gutter, from: -1 }, gutter.continues ? '│' : ' ')}  `
  const { blocks } = await tree.history.body(node.id)
  const text = blocks
    .flatMap((block) => (block.type === 'plain' && block.folded ? [] : linesOf(block)))
    .join('\n')
    .trimEnd()
  if (text !== '' && text !== node.label) await print(['dim', text.replace(/^/gm, margin)])
}

async function printStop({ tree }: Opened): Promise<void> {
  const { stop } = tree.history.graph
  if (!stop) return
  await print('\n', ['bold', 'Why it stopped: '], stop.reason)
  if (stop.partialReply) await print(['bold', 'Half-written reply: '], stop.partialReply)
  const last = await stopTail(tree)
  if (!last) return
  await print(['bold', `stderr of ${last.title}${last.merged ? ', merged with stdout' : ''}:`])
  await print(last.text.trimEnd().split('\n').slice(-TAIL_LINES).join('\n').replace(/^/gm, '  '))
}

export async function show(library: Library, id: string, options: ShowOptions): Promise<void> {
  const opened = await openHistory(library, id, options)
  if (options.json) return showJson(opened)

  const { entry, tree } = opened
  const { nodes, toolCalls, toolErrors, tokens, problems, notices, resume } = tree.history.graph
  const facts = [
    entry.project,
    toolCalls > 0 && `${counted(toolCalls, 'tool call')}, ${toolErrors} failed`,
    tokens && `${compactNumber(tokenTotal(tokens))} tokens`,
  ]
  await print(['bold', entry.title])
  await print(
    `${sourceName(entry.source)} ${entry.id} · `,
    statusPart(entry.status),
    facts.map((fact) => (fact ? ` · ${fact}` : '')).join(''),
    '\n',
  )
  for (const [row, node] of nodes.entries()) await printNode(tree, node, row, Boolean(options.brief))
  if (entry.status !== 'running') await printStop(opened)
  if (resume) await print('\n', ['bold', 'Resume: '], resumeCommand(resume) ?? '')
  for (const notice of notices) await print(['dim', notice])
  if (problems.length > 0) await print('\n', ['red', `Damaged: ${counted(problems.length, 'problem')}`])
  for (const problem of problems) await print(`  ${describeProblem(problem)}`)
}
