// The JSON export: the fields of `show --json`, with one node per line.
import { toJson } from '../io/printable.ts'
import type { Report } from './report.ts'

export async function* render(report: Report): AsyncGenerator<string> {
  const { files, blindSpots, failure } = await report.netChange()
  const notices = [...report.overview.notices, ...(failure ? [failure] : [])]
  yield `${toJson({ ...report.overview, notices, findings: report.findings, blindSpots }).slice(0, -2)},\n  "changes": [`
  let comma = ''
  for await (const file of files()) {
    yield `${comma}\n    ${toJson(file, 0)}`
    comma = ','
  }
  yield '\n  ],\n  "nodes": ['
  for await (const { number, node, body, changes } of report.entries())
    yield `${number > 1 ? ',' : ''}\n    ${toJson({ ...node, ...body, changes }, 0)}`
  yield `\n  ],\n  "masked": ${report.isMasking ? report.masked : null}\n}\n`
}
