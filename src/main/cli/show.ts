import { describeCommit, describeGit, type GitStatus, type RunCommit } from '../../shared/commits.ts'
import { describeMisses } from '../../shared/cost-causes.ts'
import type { Finding } from '../../shared/findings.ts'
import { compactNumber, counted, formatTime, shortHash, tokenTotal } from '../../shared/format.ts'
import { currentStop, runningNode } from '../../shared/liveness.ts'
import { describeCoverage, describeUnrecorded } from '../../shared/recording.ts'
import { describeSpend, ESTIMATE_NOTE, formatCost, noCost, rounded, type Spend } from '../../shared/usage.ts'
import type { Engine, Opened } from '../engine/engine.ts'
import type { HistoryCosts, HistoryTree } from '../engine/reading.ts'
import { drawGutter, forPrinting, resumeCommand, stopTail, withKinds } from '../engine/reading.ts'
import { DOTS, describeProblem, sourceName, timesOf, toJson } from '../engine/text.ts'
import { bodyText } from './body-text.ts'
import { printFindings, testRunsIn, testsPart } from './findings.ts'
import { printNotes } from './notes.ts'
import type { CommonOptions } from './options.ts'
import { statusPart } from './shared-output.ts'
import { exitWhenStdoutCloses, print, printText, writeBytes } from './terminal.ts'

const TAIL_LINES = 12
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/
const SHORT_ID_LENGTH = 8

export interface ShowOptions extends CommonOptions {
  /** The graph alone, without each node's content. */
  brief?: boolean
}

export function spendFields({ cost, ownCost, unpriced }: Spend): Spend {
  return { cost: rounded(cost), ownCost: rounded(ownCost), unpriced }
}

/** Prints one node at a time, because the whole history may not fit in one string. */
async function showJson(
  { entry, tree, files }: Opened,
  costs: HistoryCosts | null,
  unrecorded: string | null,
  findings: readonly Finding[],
  brief: boolean,
): Promise<void> {
  const { key: _key, places: _places, ...summary } = entry
  const { nodes, resume, ...graph } = tree.history.graph
  const git = await files.git()
  const head = {
    ...graph,
    ...summary,
    stop: currentStop(entry, graph),
    ...spendFields(costs?.total ?? { ...noCost(), ownCost: null }),
    resume: resumeCommand(resume),
    branch: await git.branch(),
    commits: await git.commits(),
    recording: await files.coverage(),
    unrecorded,
    tests: testRunsIn(nodes),
    findings,
  }
  await writeBytes(`${toJson(head).slice(0, -2)},\n  "nodes": [`)
  for (const [row, node] of nodes.entries()) {
    const body = brief ? {} : withKinds(await tree.history.body(node.id))
    const spend = costs?.of(node)
    await writeBytes(`${row > 0 ? ',' : ''}\n    ${toJson({ ...node, ...(spend && spendFields(spend)), ...body }, 0)}`)
  }
  await writeBytes('\n  ]\n}\n')
}

/** Shortens a UUID to its first characters if the other commands would resolve that prefix to the same node. */
export function idShortener(tree: HistoryTree): (id: string) => string {
  const nodesByPrefix = Map.groupBy(tree.nodes, ({ id }) => id.slice(0, SHORT_ID_LENGTH))
  return (id) => {
    const start = id.slice(0, SHORT_ID_LENGTH)
    const suffices = !tree.history.resolve && nodesByPrefix.get(start)?.length === 1 && tree.find(start) === undefined
    return UUID.test(id) && suffices ? start : id
  }
}

async function printNode(
  tree: HistoryTree,
  row: number,
  shownId: string,
  spend: Spend | null,
  commits: readonly RunCommit[],
): Promise<void> {
  const node = tree.at(row)
  const heading = node.marks?.find(({ kind }) => kind === 'heading')
  if (heading && row > 0) await print()
  if (heading) await print(['bold', heading.text])
  const badges = (node.marks ?? []).filter((mark) => mark !== heading)
  const made = commits.filter((commit) => commit.node === node.id).map((commit) => `◆ ${describeCommit(commit)}`)
  const marks = [...badges.map(({ text }) => text), ...made, ...(node.children ?? []).map((child) => `→ ${child}`)]
  const label = node.label.startsWith(`${node.id} · `) ? node.label.slice(`${node.id} · `.length) : node.label
  const facts = [node.snapshot && shortHash(node.snapshot), node.author, ...timesOf(node), spend && formatCost(spend)]
  await print(
    drawGutter(tree.gutter(row), DOTS[node.outcome]),
    ['cyan', `${shownId}  `],
    [node.outcome === 'failed' ? 'red' : node.kind === 'prompt' ? 'bold' : 'reset', label],
    testsPart(node),
    ['yellow', marks.map((mark) => ` [${mark}]`).join('')],
    ['dim', facts.map((fact) => (fact ? `  ${fact}` : '')).join('')],
  )
}

async function printBody({ tree, entry }: Opened, row: number): Promise<void> {
  const node = tree.at(row)
  const gutter = tree.gutter(row)
  const text = bodyText(
    node,
    forPrinting(node, await tree.history.body(node.id)),
    node.id === runningNode(entry, tree.history.graph),
  )
  const margin = `${drawGutter({ ...gutter, from: -1 }, gutter.continues ? '│' : ' ')}  `
  if (text !== '') await printText(text, margin, 'dim')
}

async function printStop({ entry, tree }: Opened): Promise<void> {
  const stop = currentStop(entry, tree.history.graph)
  if (!stop) return
  await print()
  await print(['bold', 'Why it stopped: '], stop.reason)
  if (stop.partialReply) {
    await print(['bold', 'Half-written reply:'])
    await printText(stop.partialReply, '  ')
  }
  const last = await stopTail(tree)
  if (!last) return
  await print(['bold', 'Last error output: '], last.title, last.merged ? ' (stderr merged with stdout)' : '')
  await printText(last.text.trimEnd().split('\n').slice(-TAIL_LINES).join('\n'), '  ')
}

async function printHeading({ entry, tree }: Opened, spend: Spend | null, git: GitStatus): Promise<void> {
  const { toolCalls, toolErrors, tokens, problems } = tree.history.graph
  const facts = [
    entry.waitingFor && `waiting for: ${entry.waitingFor}${entry.terminal ? `, in ${entry.terminal}` : ''}`,
    entry.starred && 'starred',
    entry.kept && 'kept',
    entry.bundle && `from ${entry.bundle}`,
    entry.project,
    ...describeGit(git),
    entry.parent && `child of ${entry.parent}`,
    toolCalls > 0 && counted(toolCalls, 'tool call'),
    toolErrors > 0 && counted(toolErrors, 'tool error'),
    tokens && tokenTotal(tokens) > 0 && `${compactNumber(tokenTotal(tokens))} tokens`,
  ]
  await print(['bold', entry.title])
  await print(
    `${sourceName(entry.source)} ${entry.id} · `,
    statusPart(entry.status),
    ['red', problems.length > 0 ? ' · damaged' : ''],
    facts.map((fact) => (fact ? ` · ${fact}` : '')).join(''),
  )
  if (spend) await print(`Cost: ${describeSpend(spend)}.`, ['dim', spend.cost === null ? '' : ` ${ESTIMATE_NOTE}.`])
}

async function printCoverage({ files }: Opened): Promise<void> {
  const coverage = await files.coverage()
  if (!coverage) return
  await print(['dim', describeCoverage(coverage)])
  for (const { label, reason } of coverage.gaps) await print(['yellow', `  ${label}: ${reason}`])
  for (const { path, reason } of coverage.skipped) await print(['dim', `  ${path}: ${reason}`])
}

async function printClosing(opened: Opened): Promise<void> {
  const { entry, tree } = opened
  const { problems, notices, resume } = tree.history.graph
  const command = resumeCommand(resume)
  await printStop(opened)
  if (command || notices.length + problems.length > 0) await print()
  if (command) await print(['bold', 'Resume: '], command)
  if (command && entry.kept)
    await print(['dim', `The agent no longer has this history. First run: backtrail put-back ${entry.id}`])
  for (const notice of notices) await print(['dim', notice])
  await printCoverage(opened)
  if (problems.length > 0) await print(['red', `Damaged: ${counted(problems.length, 'problem')}`])
  for (const problem of problems) await print(`  ${describeProblem(problem)}`)
}

export async function show(engine: Engine, id: string, options: ShowOptions): Promise<void> {
  exitWhenStdoutCloses()
  const opened = await engine.open(id, options.in)
  const costs = await engine.costs(opened)
  const unrecorded = await engine.whyUnrecorded(opened)
  const findings = await engine.findings(opened)
  if (options.json) return showJson(opened, costs, unrecorded, findings, Boolean(options.brief))

  const { tree } = opened
  const shorten = idShortener(tree)
  const git = await opened.files.git()
  const commits = await git.commits()
  await printHeading(opened, costs?.total ?? null, { branch: await git.branch(), commits, uncommitted: null })
  const misses = costs?.cacheMisses(tree.history.graph) ?? []
  if (misses.length > 0)
    await print(['dim', `${describeMisses(misses)}. \`backtrail cost ${opened.entry.id}\` says why.`])
  await printNotes(opened.entry)
  await printFindings(findings, shorten)
  if (tree.nodes.length > 0) await print()
  for (const [row, node] of tree.nodes.entries()) {
    await printNode(tree, row, shorten(node.id), costs?.of(node) ?? null, commits)
    if (!options.brief) await printBody(opened, row)
  }
  await printClosing(opened)
  if (unrecorded) await print(['yellow', describeUnrecorded(unrecorded)])
  for (const { path, time } of engine.otherCopies(opened))
    await print([
      'yellow',
      `This history was shortened or rewritten. To read the copy from ${formatTime(time)}, add --in ${path}`,
    ])
}
