// Finds the secrets in a text, with secretlint's recommended rules and with patterns for what those rules miss.
import { rules } from '@secretlint/secretlint-rule-preset-recommend'
import type { SecretLintRuleContext, SecretLintRuleCreator, SecretLintSourceCode } from '@secretlint/types'
import { namedValues, PLACEHOLDER, type TextRange } from './named-secrets.ts'

export { isNamedSecret, type TextRange } from './named-secrets.ts'

/**
 * The secretlint rules to skip. The first obeys `secretlint-disable` comments in the text. The others mask a whole URL,
 * including the host, and miss most passwords. `SHAPES` matches just the password instead.
 */
const UNWANTED_RULE = /filter-comments|basicauth|database-connection-string/

/** The first group is the secret. Repeats are bounded or anchored, so that no text takes quadratic time. */
const SHAPES = [
  /:\/\/[^\s:/"<>]{0,256}:([^\s/"<>]{1,256})@/dg,
  /https?:\/\/([\w-]{20,256})@/dg,
  /(?:Bearer|bearer|[Aa]uthorization["']?: ?["']?(?:Basic|[Tt]oken)) ((?=[a-z]{0,64}[\dA-Z])[\w.~+/=-]{12,})/dg,
  /(?<![\w-])(eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,})/dg,
  /(?<![\w-])(sk-(?=[\w-]{0,64}\d)(?=[\w-]{0,64}[a-zA-Z\d]{16})[\w-]{24,}|[sr]k_(?:live|test)_\w{16,}|AIza[\w-]{35})/dg,
]

const PRIVATE_KEY_EDGE = /-----(BEGIN|END) [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g
/** A line of a private key, and how many characters a listing, a diff or a string literal may put between two lines. */
const KEY_LINE = /[A-Za-z\d+/]{20}[A-Za-z\d+/]*=*/g
const KEY_LINE_GAP = 200

function* shapes(text: string): Generator<TextRange> {
  for (const shape of SHAPES)
    for (const match of text.matchAll(shape))
      if (!PLACEHOLDER.test(match[1] ?? '')) yield match.indices?.[1] as TextRange
}

/**
 * secretlint only matches a complete, unaltered key. In a history, a key often has line numbers, or lacks its start or
 * end.
 */
function* privateKeys(text: string): Generator<TextRange> {
  if (!text.includes('PRIVATE KEY')) return
  const pieces = [...text.matchAll(PRIVATE_KEY_EDGE), ...text.matchAll(KEY_LINE)].sort((a, b) => a.index - b.index)
  let key = { start: 0, end: Number.NEGATIVE_INFINITY, lines: 0, begun: false }
  for (const { index, 0: piece, 1: edge } of pieces) {
    if (edge === 'BEGIN' || index - key.end > KEY_LINE_GAP) {
      if (key.begun && key.lines > 0) yield [key.start, key.end]
      key = { start: index, end: index, lines: 0, begun: edge === 'BEGIN' }
    }
    key.end = index + piece.length
    if (!edge) key.lines++
    if (edge !== 'END') continue
    if (key.lines > 0) yield [key.start, key.end]
    key = { start: 0, end: Number.NEGATIVE_INFINITY, lines: 0, begun: false }
  }
  if (key.begun && key.lines > 0) yield [key.start, key.end]
}

/** Runs the rules directly, because @secretlint/core keeps profiling marks for every call and never frees them. */
function presetScanner(): (text: string) => TextRange[] {
  let content = ''
  let spans: TextRange[] = []
  const context: SecretLintRuleContext = {
    sharedOptions: {},
    createTranslator: () => (messageId, data) => ({ message: '', messageId: String(messageId), data }),
    ignore() {},
    report({ range: [start, end], message }) {
      // The AWS rule reports a range with the secret's length, but starting at the secret's name.
      const named = Object.values(message.data ?? {}).find((value) => String(value).length === end - start)
      const at = Math.max(start, named === undefined ? start : content.indexOf(String(named), start))
      spans.push([at, at + end - start])
    },
  }
  const handlers = (rules as SecretLintRuleCreator[])
    .filter(({ meta }) => !UNWANTED_RULE.test(meta.id))
    .map((rule) => rule.create(context, { enableIDScanRule: false }))
  return (text) => {
    content = text
    spans = []
    // Present the text as an .npmrc, so that the npm rule for that file applies as well.
    const source = { content, filePath: '.npmrc', ext: '' } as SecretLintSourceCode
    for (const handler of handlers) handler.file?.(source)
    return spans
  }
}

const presetSpans = presetScanner()

/** Returns the ranges of the secrets, sorted and not overlapping. */
export function findSecrets(text: string): TextRange[] {
  // An escaped `\n` would put a letter right before the secret. Two spaces replace it without changing any offset.
  const spaced = text.replace(/\\[nrt]/g, '  ')
  const found = [...presetSpans(spaced), ...shapes(spaced), ...privateKeys(spaced), ...namedValues(spaced)]
  const merged: [number, number][] = []
  for (const [start, end] of found.sort(([a], [b]) => a - b)) {
    const last = merged.at(-1)
    if (last && start < last[1]) last[1] = Math.max(last[1], end)
    else merged.push([start, end])
  }
  return merged
}
