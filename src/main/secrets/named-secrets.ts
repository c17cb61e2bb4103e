// Finds secrets that can be recognised only by their name, as in `password = …`. Every repetition is bounded or
// anchored, so that no text takes quadratic time.

export type TextRange = readonly [start: number, end: number]

const NAME = '((?:api|access|secret|private|account)[_ -]?key|secret|token|passw(?:or)?d|passphrase)'
const IS_SECRET_NAME = new RegExp(`${NAME}$`, 'i')
const QUOTE = String.raw`\\?["']`
const GAP = String.raw`[ \t]{0,32}`
const TYPE = String.raw`[\w&][\w&'.<>[\]|? ]{0,40}?`

/** The syntax that can separate a name from its value. The first that is followed by a value is used. */
const SEPARATORS = {
  typed: String.raw`(?:[?!]?: ?${TYPE}| (?:string|\[\]byte)|\[\d{0,4}\])${GAP}=(?![=>])${GAP}`,
  label: String.raw`(?::(?:\*\*|__)|(?:\*\*|__) ?:)${GAP}`,
  element: String.raw`(?: [^<>\n]{0,100})?>(?:\s{0,80}<!\[CDATA\[)?\s{0,80}`,
  valueField: String.raw`(?:${QUOTE},?\s{1,80}|\r?\n\s{1,80})(?:${QUOTE})?value(?:${QUOTE})?${GAP}[:=]${GAP}`,
  argument: String.raw`${QUOTE},\s{0,80}`,
  word: ' {1,32}(?!-)',
  assigned: String.raw`(?:${QUOTE})?\]?${GAP}(?:=>|:=|\?=|\|\|=|<-|[:=])${GAP}`,
}
type Separator = keyof typeof SEPARATORS
const SEPARATOR_PATTERNS = Object.entries(SEPARATORS).map(
  ([separator, source]) => [separator as Separator, new RegExp(source, 'iy')] as const,
)
const ANY_NAME = new RegExp(NAME, 'gi')

/** What must, or must not, come just before the name. */
const BEFORE = {
  element: /<[\w:.-]*$/,
  argument: /(?:define|fetch|env|(?:set|put|get|add)\w*)\(\s*\\?["'][\w.-]*$/i,
  flag: /--(?:[a-z]{1,16}-){0,3}$/i,
  macro: /(?:#define|ENV|setx) +\w*$/,
  choice: /(?:\?|case)\s+\\?["'][\w-]*$/,
  query: /[?&][\w-]*$/,
}
const LOOK_BACK = 80

const NEXT_LINE = /(?:[|>][+-]?|\\|\()?\r?\n[ \t]{1,80}/y
const OPENING_QUOTE = /(?:[bBrRuUfL@]|br|rb|u8|\[\]byte\(|String::from\(|""(?="))?(?=\\?["'`])/y
const QUOTE_BEFORE_CODE = /\\?["'`](?:[\s,;)\]}+]|\.\w+\(|\.\$|\.\.|<<|\|\||&\w+&|%\()/y
/** Skips the apostrophe in a word such as "user's". */
const QUOTES = /\w\w'(?:s|t|re|ll|ve)\b|\\?["'`]/g
const LONGEST_LINE = 400
const VALUES = {
  quoted: /\\?(["'`])((?:\\(?!\1)|(?!\1)[^\n\\]){4,1024}|[^\s"'`\\]{4,})\\?\1/dy,
  /** The value of a variable in a shell or an .env file. */
  variable: /()([^\s"'`=]{4}[^\s"'`]*)/dy,
  alone: /()([^\s"'`]{4,1024})(?<![:,;({[])(?=[ \t]*(?:\r?\n|$))/dy,
  element: /()([^\s<]{4,1024}?)(?=\s{0,80}(?:<\/|\]\]>))/dy,
  inQuery: /()([^\s"'`\\,;&<>()[\]{}=][^\s"'`\\,;&<>()[\]{}]*)/dy,
  inCode: /()([^\s"'`\\,;&<>()[\]{}=][^\s"'`\\,;<>()[\]{}]*)/dy,
}
type Form = keyof typeof VALUES

export const PLACEHOLDER = /^(?:\$[{(]|\$[A-Z_]+$|\$[a-z_]+$|[{<]|#\{|%(?:[({<]|[a-z\d]$|\w+%$)|[*x.•]+$)|\$\{\w+\}$/
const NO_VALUE =
  /^(?:true|false|null|none|required|optional|string|text|(?:current|new)-password|0x[\da-f]{1,16}[ul]{0,3})$/i
const MEMBER_ACCESS = /^[a-z_]+\d?(?:\??\.[a-z_]+\d?)+$/i
/** Numbers that are common in the names of types and variables, such as the 256 in `sha256`. */
const NAMED_NUMBER = /25519|509|512|384|256|128|64|32|16|8|[0-3](?=[A-Z_])/g
const WORDS = /^(?:(?:[A-Z]{0,4}[a-z]{2,20}|^[A-Z][a-z])(?![a-z])|[A-Z]{1,4}(?![A-Za-z])|[_.:]){1,12}$/

const isIdentifier = (value: string): boolean =>
  value.length <= 60 && (MEMBER_ACCESS.test(value) || WORDS.test(value.replace(NAMED_NUMBER, '_')))

/** `isLiteral` says that the value is surely data, and not an expression in some program. */
function isCredential(name: string, value: string, isLiteral: boolean): boolean {
  if (PLACEHOLDER.test(value) || NO_VALUE.test(value)) return false
  const isPassword = /pass/i.test(name)
  // Exclude captions, such as "Enter your password".
  if (isPassword && isLiteral) return !/^Password:?$|\spasswords?\b|^password\s/.test(value.replace(/ P/g, ' p'))
  const isMixed = /^\S+$/.test(value) && /\d/.test(value) && /[a-z]/i.test(value)
  return isMixed && value.length >= 8 && !(isLiteral ? MEMBER_ACCESS.test(value) : isIdentifier(value))
}

/** Checks a value that is stored separately from its name, as in a tool call's JSON input. */
export function isNamedSecret(name: string, value: string): boolean {
  const [ending] = IS_SECRET_NAME.exec(name) ?? []
  return ending !== undefined && value !== '' && isCredential(ending, value, true)
}

/** Where a sticky pattern's match from `start` ends, or -1. */
function endOf(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start
  return pattern.test(text) ? pattern.lastIndex : -1
}

/**
 * The forms that an unquoted value may take after a separator. Null if the separator does not apply in this context.
 */
function bareForms(separator: Separator, name: string, spelled: string, before: string): Form[] | null {
  switch (separator) {
    case 'typed':
      return []
    case 'label':
      return ['alone', 'inCode']
    case 'element':
      return BEFORE.element.test(before) ? ['element'] : null
    case 'valueField':
      return ['alone']
    case 'argument':
      return BEFORE.argument.test(before) ? [] : null
    case 'word':
      return BEFORE.flag.test(before) || BEFORE.macro.test(before) ? ['inCode'] : null
    case 'assigned':
      if (BEFORE.choice.test(before)) return null
      if (spelled === '=' && name === name.toUpperCase()) return ['variable']
      return [BEFORE.query.test(before) ? 'inQuery' : 'inCode']
  }
}

/**
 * Whether the quote at `at` ends a string literal that holds the name, as in `ask("Password: ", user, "…")`. An
 * unmatched quote earlier in the line is not enough, because it may be prose: code must follow too.
 */
function endsLiteral(text: string, at: number): boolean {
  if (endOf(QUOTE_BEFORE_CODE, text, at) < 0) return false
  const quote = text.slice(at, text[at] === '\\' ? at + 2 : at + 1)
  const before = text.slice(Math.max(0, at - LONGEST_LINE), at)
  const quotes = before.slice(before.lastIndexOf('\n') + 1).match(QUOTES) ?? []
  return quotes.filter((each) => each === quote).length % 2 === 1
}

/** Returns where the value ends, and its span if it is a secret. Returns null if there is no value. */
function valueAt(text: string, at: number, name: string, bare: Form[]): { end: number; secret?: TextRange } | null {
  const below = endOf(NEXT_LINE, text, at)
  const quote = endOf(OPENING_QUOTE, text, Math.max(at, below))
  if (quote === at && endsLiteral(text, at)) return { end: at }
  const forms: Form[] = quote >= 0 ? ['quoted'] : below >= 0 && bare.length > 0 ? ['alone'] : bare
  for (const form of forms) {
    VALUES[form].lastIndex = Math.max(at, below, quote)
    const value = VALUES[form].exec(text)
    if (!value) continue
    const end = VALUES[form].lastIndex
    const isBare = form === 'inCode' || form === 'inQuery'
    const isCode = isBare
      ? /[([]/.test(text.charAt(end))
      : below >= 0 && (text.charAt(end) === ':' || text.charAt(end - 1) === ')')
    const isLiteral = form === 'quoted' || (!isBare && below < 0)
    return !isCode && isCredential(name, value[2] ?? '', isLiteral) ? { end, secret: value.indices?.[2] } : { end }
  }
  return null
}

export function* namedValues(text: string): Generator<TextRange> {
  let readTo = 0
  for (const { index, 0: name } of text.matchAll(ANY_NAME)) {
    if (index < readTo) continue
    const from = index + name.length
    for (const [separator, pattern] of SEPARATOR_PATTERNS) {
      const at = endOf(pattern, text, from)
      const bare =
        at >= 0 && bareForms(separator, name, text.slice(from, at), text.slice(Math.max(0, index - LOOK_BACK), index))
      const value = bare && valueAt(text, at, name, bare)
      if (!value) continue
      readTo = value.end
      if (value.secret) yield value.secret
      break
    }
  }
}
