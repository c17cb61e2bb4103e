// The fields of `show --json`, a node a line.
import { toJson } from '../printable.ts'
import type { Report } from './report.ts'

export async function* render(report: Report): AsyncGenerator<string> {
  yield `${toJson(report.overview).slice(0, -2)},\n  "nodes": [`
  for await (const { number, node, body, changes } of report.entries())
    yield `${number > 1 ? ',' : ''}\n    ${toJson({ ...node, ...body, changes }, 0)}`
  yield `\n  ],\n  "masked": ${report.isMasking ? report.masked : null}\n}\n`
}
