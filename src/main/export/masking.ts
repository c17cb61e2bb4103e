// Replaces each secret by a numbered placeholder, so that a reader can still tell one from another.
import { stripVTControlCharacters } from 'node:util'
import { LRUCache } from 'lru-cache'
import { bisect } from '../../shared/bisect.ts'
import type { Block, ImageBlock, NodeBody } from '../../shared/model.ts'
import type { TextRange } from '../secrets/secrets.ts'

/** No rule matches a shorter text. */
const SHORTEST_SECRET = 7
/**
 * Short texts without secrets are cached. Keys, names and paths recur in every node, and the rules have a high cost per
 * call.
 */
const CLEAN_CACHE = { length: 80, count: 2000 }
/** The last word of a truncated label. It may be the start of a secret, and too short for any rule to recognise. */
const CUT_WORD = /(?<![!-~])[!-~]+…/g

export interface Detector {
  findSecrets(text: string): TextRange[]
  isNamedSecret(name: string, value: string): boolean
}

export class Masker {
  readonly #detector: Detector | null
  readonly #numbers = new Map<string, number>()
  readonly #clean = new LRUCache<string, true>({ max: CLEAN_CACHE.count })

  /** Without a detector, nothing is masked. */
  constructor(detector: Detector | null) {
    this.#detector = detector
  }

  get isOn(): boolean {
    return this.#detector !== null
  }

  /** How many different secrets were masked so far. */
  get count(): number {
    return this.#numbers.size
  }

  text(text: string): string {
    const isShort = text.length <= CLEAN_CACHE.length
    if (isShort && this.#clean.get(text)) return text
    const [plain, spans] = this.#scan(text)
    if (isShort && spans.length === 0) this.#clean.set(text, true)
    return spans.length === 0 ? text : this.#replace(plain, spans, [0, plain.length])
  }

  label(label: string): string {
    return this.#detector && label.includes('…') ? this.text(label.replace(CUT_WORD, '…')) : this.text(label)
  }

  /**
   * Returns a function that masks one line (numbered from 1) in the context of the whole text. Only secrets on the
   * requested lines are counted.
   */
  lines(text: string): (line: number) => string {
    // Line by line, so that no escape sequence swallows a line's end.
    const lines = text.split('\n').map((line) => stripVTControlCharacters(line))
    const [plain, spans] = this.#scan(lines.join('\n'))
    const starts = [0]
    for (let at = plain.indexOf('\n'); at >= 0; at = plain.indexOf('\n', at + 1)) starts.push(at + 1)
    return (line) => this.#replace(plain, spans, [starts[line - 1] ?? 0, (starts[line] ?? plain.length + 1) - 1])
  }

  /** Masks every string in a JSON value, including the keys. */
  data<T>(value: T, name = ''): T {
    if (!this.#detector || value === null) return value
    if (typeof value === 'string')
      return (this.#detector.isNamedSecret(name, value) ? this.#placeholder(value) : this.text(value)) as T
    if (Array.isArray(value)) return value.map((item) => this.data(item, name)) as T
    if (typeof value !== 'object') return value
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.text(key), this.data(item, key)])) as T
  }

  body({ blocks, fields }: NodeBody): NodeBody {
    return {
      blocks: blocks.map((block) => this.#block(block)),
      fields: fields.map(({ name, value }) => ({ name: this.text(name), value: this.data(value, name) })),
    }
  }

  #block(block: Block): Block {
    if (block.type === 'image') return this.#image(block)
    if (block.type !== 'tool' || !block.images) return this.data(block)
    const { images, ...call } = block
    return { ...this.data(call), images: images.map((image) => this.#image(image)) }
  }

  /** The image data is not scanned, because Base64 can look like a key by chance. */
  #image({ data, ...image }: ImageBlock): ImageBlock {
    return { ...this.data(image), data }
  }

  /** Colour codes can split a secret, so the spans are those of the text without them. */
  #scan(text: string): [plain: string, spans: TextRange[]] {
    if (!this.#detector || text.length < SHORTEST_SECRET) return [text, []]
    const plain = stripVTControlCharacters(text)
    const spans = this.#detector.findSecrets(plain)
    // A secret can also be inside an escape sequence, in the URL of a terminal hyperlink.
    return spans.length > 0 || plain === text ? [plain, spans] : [text, this.#detector.findSecrets(text)]
  }

  #replace(text: string, spans: readonly TextRange[], [from, to]: TextRange): string {
    let masked = ''
    let at = from
    const first = bisect(spans.length, (index) => (spans[index] as TextRange)[1] > from)
    const last = bisect(spans.length, (index) => (spans[index] as TextRange)[0] >= to)
    for (const [start, end] of spans.slice(first, last)) {
      masked += text.slice(at, Math.max(at, start)) + this.#placeholder(text.slice(start, end))
      at = end
    }
    return masked + text.slice(at, Math.max(at, to))
  }

  #placeholder(secret: string): string {
    // Copied through bytes: a slice would keep the whole of a huge string alive.
    const key = Buffer.from(secret).toString()
    if (!this.#numbers.has(key)) this.#numbers.set(key, this.#numbers.size + 1)
    return `[masked secret ${this.#numbers.get(key)}]`
  }
}
