// Where the secrets in a text are: by secretlint's recommended rules, and by shape for what those leave out.
import { rules } from '@secretlint/secretlint-rule-preset-recommend'
import type { SecretLintRuleContext, SecretLintRuleCreator, SecretLintSourceCode } from '@secretlint/types'

export type Span = readonly [start: number, end: number]

/** These two mask a whole URL, host included, and miss most passwords. `SHAPES` takes the password alone. */
const REPLACED_RULE = /basicauth|database-connection-string/

/** The first group is the secret. Repeats are bounded or anchored, so that no text takes quadratic time. */
const SHAPES = [
  /:\/\/[^\s:/"<>]{0,256}:([^\s/"<>]{1,256})@/dg,
  /https?:\/\/([\w-]{20,256})@/dg,
  /(?:Bearer|bearer|[Aa]uthorization["']?: ?["']?(?:Basic|[Tt]oken)) ((?=[a-z]{0,64}[\dA-Z])[\w.~+/=-]{12,})/dg,
  /(?<![\w-])(eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,})/dg,
  /(?<![\w-])(sk-(?=[\w-]{0,64}\d)(?=[\w-]{0,64}[a-zA-Z\d]{16})[\w-]{24,}|[sr]k_(?:live|test)_\w{16,}|AIza[\w-]{35})/dg,
]

const PRIVATE_KEY_START = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g
/** One piece of a key, after what a listing, a diff or a string literal may put before it. */
const PRIVATE_KEY_PIECE =
  /[^a-zA-Z]{0,24}?(?:-----END [A-Z ]{0,32}-----(?<end>)|[A-Za-z\d+/][A-Za-z\d+/=]{15,}|[A-Za-z\d+/=]{1,15}(?=[^a-zA-Z]{0,24}(?:-----END|=\w{4}\s))|(?:Proc-Type|DEK-Info|Version|Comment): .{0,80})/y

const SECRET_NAME = '(?:(?:api|access|secret|private|account)[_-]?key|secret|token|passw(?:or)?d|passphrase)'
const IS_SECRET_NAME = new RegExp(`${SECRET_NAME}$`, 'i')
/** A value in quotes, or a bare one that is not a call. */
const ASSIGNMENT = new RegExp(
  String.raw`(${SECRET_NAME})(?:\\?["'])?( ?(?:=>|:=|[:=]) ?)(?:\\?["']([^"'\\\n]{4,4096})\\?["']|([^\s"'\x60\\,;&<>()[\]{}=][^\s"'\x60\\,;&<>()[\]{}]{3,4096})(?![^\s"'\x60\\,;&<>)\]}]))`,
  'dgi',
)
const PLACEHOLDER = /^(?:\$[{(]|\$[A-Z_]+$|\$[a-z_]+$|[{<%]|[*x.•]+$)/
const MEMBER_ACCESS = /^[a-z_]+\d?(?:\??\.[a-z_]+\d?)+$/i

/** `literal` says that the value is surely data, and not an expression in some program. */
function isCredential(name: string, value: string, literal: boolean): boolean {
  if (PLACEHOLDER.test(value)) return false
  if (literal && /pass/i.test(name)) return true
  return (
    value.length >= 8 && /^\S+$/.test(value) && /\d/.test(value) && /[a-z]/i.test(value) && !MEMBER_ACCESS.test(value)
  )
}

/** For a value that is kept apart from its name, as in a tool's input. */
export function isNamedSecret(name: string, value: string): boolean {
  const [ending] = IS_SECRET_NAME.exec(name) ?? []
  return ending !== undefined && value !== '' && isCredential(ending, value, true)
}

function* assignments(text: string): Generator<Span> {
  for (const match of text.matchAll(ASSIGNMENT)) {
    const [, name = '', operator, quoted, bare = ''] = match
    const isVariable = operator === '=' && name === name.toUpperCase()
    if (isCredential(name, quoted ?? bare, quoted !== undefined || isVariable))
      yield match.indices?.[quoted === undefined ? 4 : 3] as Span
  }
}

function* shapes(text: string): Generator<Span> {
  for (const shape of SHAPES)
    for (const match of text.matchAll(shape)) if (!PLACEHOLDER.test(match[1] ?? '')) yield match.indices?.[1] as Span
}

/** secretlint takes only a whole, clean key. In a history it is often cut short, or has line numbers. */
function* privateKeys(text: string): Generator<Span> {
  for (const { index, 0: header } of text.matchAll(PRIVATE_KEY_START)) {
    let end = index + header.length
    PRIVATE_KEY_PIECE.lastIndex = end
    for (let piece = PRIVATE_KEY_PIECE.exec(text); piece; piece = PRIVATE_KEY_PIECE.exec(text)) {
      end = PRIVATE_KEY_PIECE.lastIndex
      if (piece.groups?.end !== undefined) break
    }
    if (end > index + header.length) yield [index, end]
  }
}

/**
 * The rules are driven directly: @secretlint/core keeps profiling marks of every call for good. Only scanners are
 * taken, since the one filter obeys `secretlint-disable` comments in the text.
 */
function presetScanner(): (text: string) => Span[] {
  let content = ''
  let spans: Span[] = []
  const context: SecretLintRuleContext = {
    sharedOptions: {},
    createTranslator: () => (messageId, data) => ({ message: '', messageId: String(messageId), data }),
    ignore() {},
    report({ range: [start, end], message }) {
      // The AWS rule gives the length of the secret, but the start of its name.
      const named = Object.values(message.data ?? {}).find((value) => String(value).length === end - start)
      const at = Math.max(start, named === undefined ? start : content.indexOf(String(named), start))
      spans.push([at, at + end - start])
    },
  }
  const handlers = (rules as SecretLintRuleCreator[])
    .filter(({ meta }) => meta.type === 'scanner' && !REPLACED_RULE.test(meta.id))
    .map((rule) => rule.create(context, { enableIDScanRule: false }))
  return (text) => {
    ;[content, spans] = [text, []]
    // As an .npmrc, so that npm's rule for that file applies as well.
    const source = { content, filePath: '.npmrc', ext: '' } as SecretLintSourceCode
    for (const handler of handlers) handler.file?.(source)
    return spans
  }
}

const presetSpans = presetScanner()

/** In order, and not overlapping. */
export function findSecrets(text: string): Span[] {
  // A written-out `\n` would put a letter before the secret. Spaces keep every offset.
  const spaced = text.replace(/\\[nrt]/g, '  ')
  const found = [...presetSpans(spaced), ...shapes(spaced), ...privateKeys(spaced), ...assignments(spaced)]
  const merged: [number, number][] = []
  for (const [start, end] of found.sort(([a], [b]) => a - b)) {
    const last = merged.at(-1)
    if (last && start < last[1]) last[1] = Math.max(last[1], end)
    else merged.push([start, end])
  }
  return merged
}
