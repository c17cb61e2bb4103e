import type { Diagnostic } from '../../shared/diagnostics.ts'
import type { FileDiff } from '../../shared/diff.ts'
import { FINDING_NAMES } from '../../shared/findings.ts'
import type { Block, Field, ToolBlock } from '../../shared/model.ts'
import { briefTestRun, testsOf } from '../../shared/test-runs.ts'
import { drawGutter } from '../history/gutter.ts'
import { DOTS, describeProblem, timesOf, whyNoDiff } from '../history/wording.ts'
import { fenced, printable } from '../io/printable.ts'
import { diffOfEdit } from '../review/files/content.ts'
import type { NetFile } from './changes.ts'
import { inline, prose } from './markdown-text.ts'
import type { Child, Report, ReportNode, ReportRow } from './report.ts'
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

type Part = string | null | undefined | false

function paragraphs(...parts: Part[]): string {
  return parts.map((part) => (part ? `${part}\n\n` : '')).join('')
}

function fieldText({ name, value }: Field): string {
  return `**${inline(name).trim()}:** ${inline(value)}`
}

function diffText(diff: FileDiff): string {
  if (diff.type !== 'text') return `No diff: ${inline(whyNoDiff(diff))}`
  return fenced(diff.lines.map(({ type, text }) => SIGNS[type] + text.replace(/\r$/, '')).join('\n'), 'diff')
}

function toolParts(tool: ToolBlock): Part[] {
  const input = inputOf(tool)
  const ending = endingOf(tool)
  return [
    `Tool: **${inline(tool.name)}**${ending && ` · ${inline(ending)}`}`,
    tool.command !== undefined && fenced(tool.command, 'sh'),
    input && fenced(input, /^[{[]\s*"/.test(input) ? 'json' : ''),
    ...(tool.edits ?? []).flatMap((edit) => [`Edit of ${inline(edit.path)}:`, diffText(diffOfEdit(edit))]),
    tool.output && fenced(tool.output),
    ...(tool.stderr ? ['stderr:', fenced(tool.stderr)] : []),
    ...(tool.images ?? []).flatMap(blockParts),
  ]
}

function blockParts(block: Block): Part[] {
  switch (block.type) {
    case 'text':
      return [prose(block.text)]
    case 'thinking':
      return ['Thinking:', prose(block.text)]
    case 'plain':
      return [`Text: ${inline(block.title)}`, fenced(block.text)]
    case 'log':
      return [`Log: ${inline(block.title)}${omission(block.omittedBytes)}`, fenced(block.text)]
    case 'note':
      return [`**${block.severity}** ${inline(block.code ?? '')}`.trimEnd(), fenced(block.text)]
    case 'image':
      return [`Left out: ${inline(describeImage(block))}`]
    case 'tool':
      return toolParts(block)
  }
}

function headline({ number, node }: ReportRow): string {
  const tests = testsOf(node)
  const marks = [...(tests ? [briefTestRun(tests)] : []), ...(node.marks ?? []).map(({ text }) => text)]
  return `${number}. ${node.label}${marks.map((text) => ` [${text}]`).join('')}`
}

function entryText(entry: ReportNode): string {
  const { node, body, changes, follows } = entry
  const facts = [node.outcome !== 'ok' && node.outcome, follows && `follows ${follows}`, ...timesOf(node), node.id]
  return paragraphs(
    `### ${inline(headline(entry))}`,
    `${node.kind} · ${inline(facts.filter(Boolean).join(' · '))}`,
    body.fields.map(fieldText).join(' · '),
    ...body.blocks.flatMap(blockParts),
    ...changes.flatMap(({ path, change, diff }) => [`File ${change}: ${inline(path)}`, diffText(diff)]),
  )
}

function netFileText(file: NetFile): string {
  const { name, facts } = headingOf(file)
  return paragraphs(
    `### ${inline(name)}`,
    facts,
    ...[file.missing, ...file.notes].map((note) => note && `Note: ${inline(note)}`),
    ...file.diffs.flatMap(({ call, diff }) => [call && `Call: ${inline(call)}`, diffText(diff)]),
  )
}

function tailParts(diagnostic: Diagnostic): Part[] {
  const { title, text } = tailOf(diagnostic)
  return [`From ${inline(title)}:`, fenced(text)]
}

/** `level` is the heading's prefix, such as `##`. */
async function* overviewText(report: Report, level: string, title: string): AsyncGenerator<string> {
  const { status, stop, resume, problems, notices } = report.overview
  const facts = [
    { name: 'Status', value: status },
    ...factsOf(report),
    ...notices.map((value) => ({ name: 'Note', value })),
  ]
  yield paragraphs(`${level} ${title}`, facts.map((fact) => `- ${fieldText(fact)}`).join('\n'))
  const findings = report.findings.map(
    ({ kind, text, node }) =>
      `- ${fieldText({ name: FINDING_NAMES[kind], value: text })} (step ${report.numberOf(node)})`,
  )
  if (findings.length > 0) yield paragraphs(`${level}# Findings`, findings.join('\n'))
  if (stop) {
    const stopDiagnostic = await report.stopDiagnostic()
    yield paragraphs(`${level}# Why it stopped`, prose(inline(stop.reason)))
    if (stop.partialReply) yield paragraphs('Half-written reply:', prose(stop.partialReply))
    if (stopDiagnostic) yield paragraphs(...tailParts(stopDiagnostic))
  }
  if (resume) yield paragraphs('To resume:', fenced(resume, 'sh'))
  if (problems.length > 0) yield paragraphs(`${level}# Damage`, fenced(problems.map(describeProblem).join('\n')))
}

async function* childText({ title, open }: Child): AsyncGenerator<string> {
  const report = await open()
  const heading = `Child history: ${inline(title)}`
  if (typeof report === 'string') return yield paragraphs(`## ${heading}`, inline(report))
  yield* overviewText(report, '##', heading)
  for await (const entry of report.readableEntries()) yield entryText(entry)
}

export async function* render(report: Report): AsyncGenerator<string> {
  yield* overviewText(report, '#', inline(report.overview.title))
  for await (const part of changesSection(await report.netChange()))
    yield 'heading' in part
      ? paragraphs(`## ${part.heading}`, ...part.sentences.map((text) => inline(text)))
      : netFileText(part)

  // No line of the graph can close the fence, since each starts with its gutter.
  yield '## Graph\n\n```\n'
  for await (const line of report.lines())
    yield `${drawGutter(line.gutter, DOTS[line.node.outcome])}${printable(headline(line)).replace(/\s+/g, ' ')}\n`
  yield '```\n\n## Conversation\n\n'
  for await (const entry of report.readableEntries()) yield entryText(entry)

  let heading = '## Stderr and failures'
  for await (const row of report.diagnosticRows()) {
    yield paragraphs(heading, `### ${inline(headline(row))}`, ...row.diagnostics.flatMap(tailParts))
    heading = ''
  }
  for (const child of report.children) yield* childText(child)
  yield `---\n\n${footerText(report)}\n`
}
