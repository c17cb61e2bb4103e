// The HTML export: a single page that runs no script and fetches nothing.
/// <reference types="vite/client" />

import { isAgents } from '../../shared/changes.ts'
import { type Diagnostic, toolFailed } from '../../shared/diagnostics.ts'
import type { FileDiff } from '../../shared/diff.ts'
import { FINDING_NAMES } from '../../shared/findings.ts'
import { counted } from '../../shared/format.ts'
import type { Block, Field, ImageBlock, NodeKind, ToolBlock } from '../../shared/model.ts'
import { describeProblem, timesOf, whyNoDiff } from '../history/wording.ts'
import { diffOfEdit } from '../review/files/content.ts'
import type { NetFile } from './changes.ts'
import { classesOf, graphRow, marksOf } from './html-graph.ts'
import { type Content, coloured, type Html, html, prose } from './html-text.ts'
import styles from './page.css?raw'
import type { Child, DiagnosticRow, Report, ReportNode } from './report.ts'
import {
  changesSection,
  describeImage,
  endingOf,
  factsOf,
  footerText,
  headingOf,
  inputOf,
  omission,
  SIGNS,
  tailOf,
} from './wording.ts'

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
/** SVG is excluded, because it is a document that can contain scripts and links. */
const PICTURE_TYPE = /^image\/(png|jpeg|gif|webp|avif|bmp)$/
/** The output of a successful call starts folded if it has more lines than this. */
const OPEN_LINES = 6
/** If more files than this changed, each diff starts folded. */
const OPEN_FILES = 10

const KIND_NAMES: Record<NodeKind, string> = {
  prompt: 'Prompt',
  step: 'Step',
  version: 'Version',
  run: 'Run',
  compaction: 'Compaction',
  event: 'Event',
}

/** Adds a newline after the tag, because HTML parsers drop the first one, which might otherwise be the text's own. */
function pre(text: string): Html {
  return html`<pre>\n${coloured(text.trimEnd())}</pre>`
}

function folded(summary: Content, content: Content, open = false): Html {
  return html`<details${open && ' open'}><summary>${summary}</summary>${content}</details>`
}

function panel(title: Content, content: Content, tone = ''): Html {
  return html`<div class="panel ${tone}"><header>${title}</header>${content}</div>`
}

function fieldList(fields: readonly Field[]): Html {
  return html`<dl>${fields.map(({ name, value }) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`
}

function diffView(diff: FileDiff): Html {
  if (diff.type !== 'text') return html`<p class="faint">${whyNoDiff(diff)}</p>`
  const lines = diff.lines.map(
    ({ type, text }) => html`<span class="${type}">${SIGNS[type]}${text.replace(/\r$/, '')}</span>`,
  )
  return html`<pre class="diff">${lines}</pre>`
}

function picture(image: ImageBlock): Html {
  const { mediaType, data, caption } = image
  if (!PICTURE_TYPE.test(mediaType) || /[^\w+/=\s-]/.test(data))
    return html`<p class="faint">Left out: ${describeImage(image)}</p>`
  return html`<img alt="${caption ?? 'An image from the history'}" src="data:${mediaType};base64,${data}">`
}

function output(title: string, text: string, open: boolean): Html {
  const lines = text.trimEnd().split('\n').length
  return folded(`${title} · ${counted(lines, 'line')}`, pre(text), open || lines <= OPEN_LINES)
}

function toolCall(tool: ToolBlock): Html {
  const { name, command, edits = [], stderr, images = [] } = tool
  const input = inputOf(tool)
  const failed = toolFailed(tool)
  const paths = [...new Set(edits.map(({ path }) => path))]
  const subject = command ?? (paths.length === 1 ? paths[0] : input)
  const isShort = Boolean(subject && subject.length <= 100 && !subject.includes('\n'))
  const title = html`<b>${name}</b><code>${isShort && subject}</code><small>${endingOf(tool)}</small>`
  const content = [
    !isShort && subject && pre(subject),
    edits.map((edit) => [
      (paths.length > 1 || command !== undefined) && html`<p class="faint">${edit.path}</p>`,
      diffView(diffOfEdit(edit)),
    ]),
    tool.output &&
      (edits.length > 0 && !failed ? folded('Output', pre(tool.output)) : output('Output', tool.output, failed)),
    stderr && output('stderr', stderr, true),
    images.map(picture),
  ]
  return panel(title, content, failed ? 'error' : '')
}

function blockView(block: Block): Html {
  switch (block.type) {
    case 'text':
      return html`<div class="prose">${prose(block.text)}</div>`
    case 'thinking':
      return folded('Thinking', html`<div class="prose faint">${prose(block.text)}</div>`)
    case 'plain':
      return folded(block.title, pre(block.text), !block.folded)
    case 'log':
      return panel(block.title + omission(block.omittedBytes), pre(block.text))
    case 'note':
      return panel(block.code ?? block.severity, pre(block.text), block.severity)
    case 'image':
      return picture(block)
    case 'tool':
      return toolCall(block)
  }
}

/** `anchor` is the prefix of the element ids of one history's nodes. */
function entryView(
  { number, node, body, changes, follows }: ReportNode,
  anchor: string,
  children: readonly Child[],
): Html {
  const started = node.children ? children.filter(({ id }) => node.children?.includes(id)) : []
  const isSpoken =
    (node.kind === 'prompt' || node.kind === 'step') &&
    body.blocks.some(({ type }) => type === 'text' || type === 'tool')
  return html`<article id="${anchor}${number}" class="${classesOf(node)}"><h3><a href="#${anchor}${number}">${number}</a>
<span class="label">${isSpoken ? KIND_NAMES[node.kind] : node.label}</span>${marksOf(node)}
${node.outcome !== 'ok' && html`<span class="mark ${node.outcome}">${node.outcome}</span>`}
${follows && html`<a href="#${anchor}${follows}">follows ${follows}</a>`}<small>${timesOf(node).join(' · ')}</small></h3>
${body.blocks.map(blockView)}${started.map((child) => html`<p><a href="#c${child.number}">Child history: ${child.title}</a></p>`)}
${changes.map(({ path, change, diff }) => panel(html`<code>${path}</code><small>${change}</small>`, diffView(diff)))}
${folded('Details', fieldList([{ name: 'Node', value: node.id }, ...body.fields]))}</article>\n`
}

function netFileView(file: NetFile, isOpen: boolean): Html {
  const { name, facts } = headingOf(file)
  const faint = (text: string | undefined): Content => text && html`<p class="faint">${text}</p>`
  const content = [
    [file.missing, ...file.notes].map(faint),
    file.diffs.map(({ call, diff }) => [faint(call), diffView(diff)]),
  ]
  return html`<div class="panel">${folded(html`<code>${name}</code> <small>${facts}</small>`, content, isOpen)}</div>\n`
}

function tailView(diagnostic: Diagnostic): Html {
  const { title, text } = tailOf(diagnostic)
  return panel(html`<code>${title}</code>`, pre(text), diagnostic.severity)
}

function diagnosticRowView({ number, node, diagnostics }: DiagnosticRow): Html {
  return html`<article><h3><a href="#n${number}">${number}</a><span class="label">${node.label}</span><small>${timesOf(node).join(' · ')}</small></h3>${diagnostics.map(tailView)}</article>\n`
}

async function overviewView(report: Report, anchor: string): Promise<Html> {
  const { stop, resume, problems, notices } = report.overview
  const stopDiagnostic = await report.stopDiagnostic()
  const stoppedAt = report.numberOf(stop?.node)
  const why =
    stop &&
    html`<section class="stop"><h2>Why it stopped</h2><p>${stop.reason} ${stoppedAt && html`<a href="#${anchor}${stoppedAt}">Go to ${stoppedAt}</a>`}</p>
${stop.partialReply && panel('Half-written reply', pre(stop.partialReply))}${stopDiagnostic && tailView(stopDiagnostic)}</section>`
  const findings = report.findings.map(({ kind, text, node }) => {
    const number = report.numberOf(node)
    return html`<p><b>${FINDING_NAMES[kind]}:</b> ${text} <a href="#${anchor}${number}">Go to ${number}</a></p>`
  })
  return html`${fieldList(factsOf(report))}${findings.length > 0 && html`<section class="stop findings"><h2>Findings</h2>${findings}</section>`}
${notices.map((notice) => html`<p class="faint">${notice}</p>`)}${why}
${resume && panel('To resume', pre(resume))}
${problems.length > 0 && panel(`Damaged: ${counted(problems.length, 'problem')}`, pre(problems.map(describeProblem).join('\n')), 'error')}`
}

const statusView = ({ overview: { status } }: Report): Html => html`<span class="mark ${status}">${status}</span>`

async function* childView({ number, title, open }: Child, children: readonly Child[]): AsyncGenerator<Html> {
  const report = await open()
  const anchor = `c${number}n`
  const isRead = typeof report !== 'string'
  yield html`<h2 id="c${number}" class="child">Child history: ${title} ${isRead && statusView(report)}</h2>\n`
  yield isRead ? await overviewView(report, anchor) : html`<p class="faint">${report}</p>`
  for await (const entry of isRead ? report.readableEntries() : []) yield entryView(entry, anchor, children)
}

export async function* render(report: Report): AsyncGenerator<string> {
  const { overview, children } = report
  yield `<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta http-equiv="x-dns-prefetch-control" content="off"><meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
${html`<title>${overview.title}</title>`.source}<style>\n${styles}</style></head><body>
<header id="top">${html`<h1>${overview.title} ${statusView(report)}</h1>${await overviewView(report, 'n')}`.source}</header>
<nav aria-label="Graph"><h2>Graph <a href="#top">Top</a> <a href="#stderr">Stderr</a></h2>\n`
  for await (const line of report.lines()) yield graphRow(line).source
  if (children.length > 0) yield '<h2>Child histories</h2>\n'
  for (const { number, title } of children)
    yield html`<a class="row child" href="#c${number}"><span class="label">${title}</span></a>\n`.source
  yield '</nav><main>'
  const net = await report.netChange()
  for await (const part of changesSection(net)) {
    if ('heading' in part)
      yield html`<h2 id="${part.id}">${part.heading}</h2>${part.sentences.map((text) => html`<p class="faint">${text}</p>`)}\n`
        .source
    else yield netFileView(part, isAgents(part) && net.counts.files <= OPEN_FILES).source
  }
  yield '<h2 id="conversation">Conversation</h2>\n'
  for await (const entry of report.readableEntries()) yield entryView(entry, 'n', children).source
  yield '<h2 id="stderr">Stderr and failures</h2>\n'
  let isQuiet = true
  for await (const row of report.diagnosticRows()) {
    isQuiet = false
    yield diagnosticRowView(row).source
  }
  if (isQuiet) yield '<p class="faint">None was recorded.</p>'
  for (const child of children) for await (const { source } of childView(child, children)) yield source
  yield html`<footer>${footerText(report)}</footer></main></body></html>\n`.source
}
