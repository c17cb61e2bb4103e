// Truncates huge texts before they are sent to the window, which requests the full text only when the user asks for it.
import { type Diagnostic, diagnosticsOf } from '../../shared/diagnostics.ts'
import type { NodeBody } from '../../shared/model.ts'

const LONGEST_TEXT = 60_000
const LONGEST_TAIL = 200_000

export function clipBody(body: NodeBody): { body: NodeBody; clipped: boolean } {
  let clipped = false
  const clip = (value: unknown, key: string): unknown => {
    if (typeof value === 'string') {
      if (value.length <= LONGEST_TEXT || key === 'data') return value
      clipped = true
      return `${value.slice(0, LONGEST_TEXT / 2)}\n…\n${value.slice(-LONGEST_TEXT / 2)}`
    }
    if (Array.isArray(value)) return value.map((item) => clip(item, key))
    if (value === null || typeof value !== 'object') return value
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, clip(item, name)]))
  }
  return { body: clip(body, '') as NodeBody, clipped }
}

export function diagnosticTails(body: NodeBody): Diagnostic[] {
  return diagnosticsOf(body).map((diagnostic) => {
    const { text, omittedBytes = 0 } = diagnostic
    if (text.length <= LONGEST_TAIL) return diagnostic
    return {
      ...diagnostic,
      text: text.slice(-LONGEST_TAIL),
      omittedBytes: omittedBytes + Buffer.byteLength(text.slice(0, -LONGEST_TAIL)),
    }
  })
}
