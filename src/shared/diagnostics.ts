import type { Block, NodeBody, ToolBlock } from './model.ts'
import { describeTestRun, testRunOf, wholeOutputOf } from './test-runs.ts'

/** One entry of the Stderr tab. */
export interface Diagnostic {
  title: string
  text: string
  severity: 'error' | 'warning'
  /** The source does not keep stderr apart from stdout, so `text` holds both. */
  merged: boolean
  omittedBytes?: number
}

export function toolFailed(tool: Pick<ToolBlock, 'isError' | 'exitCode' | 'declined'>): boolean {
  return !tool.declined && (tool.isError || Boolean(tool.exitCode))
}

function toolDiagnostics(tool: ToolBlock): Diagnostic[] {
  const failed = toolFailed(tool)
  const title = `${tool.command ?? tool.name}${tool.exitCode ? ` (exit ${tool.exitCode})` : ''}`
  const tests = testRunOf(tool)
  // Most runners report failures on stdout.
  if (tests && !tests.passed)
    return [
      { title: `${title} · ${describeTestRun(tests)}`, text: wholeOutputOf(tool), severity: 'error', merged: true },
    ]
  if (!failed && !tool.stderr) return []
  const merged = tool.stderr === undefined && tool.command !== undefined
  return [{ title, text: tool.stderr || (tool.output ?? ''), severity: failed ? 'error' : 'warning', merged }]
}

function blockDiagnostics(block: Block): Diagnostic[] {
  if (block.type === 'tool') return toolDiagnostics(block)
  if (block.type === 'log') {
    const { title, text, omittedBytes } = block
    return [{ title, text, severity: 'warning', merged: false, omittedBytes }]
  }
  if (block.type === 'note' && block.severity !== 'info') {
    return [{ title: block.code ?? block.severity, text: block.text, severity: block.severity, merged: false }]
  }
  return []
}

export function diagnosticsOf(body: Pick<NodeBody, 'blocks'>): Diagnostic[] {
  return body.blocks.flatMap(blockDiagnostics)
}
