// Edits JSON with comments in place. Removing what was added restores the text byte for byte, which jsonc-parser's own
// edits do not.
import {
  findNodeAtLocation,
  type JSONPath,
  type Node,
  type ParseError,
  parse,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser'
import { Refusal } from '../../../shared/errors.ts'

const endOf = ({ offset, length }: Node): number => offset + length

export class JsonText {
  text: string

  /** `path` is used only in the error for a text that cannot be parsed. */
  constructor(path: string, text: string) {
    this.text = text
    const errors: ParseError[] = []
    parse(this.#withoutBom, errors)
    const [error] = errors
    const line = error && text.slice(0, error.offset).split('\n').length
    if (error) throw new Refusal(`${path} cannot be parsed: ${printParseErrorCode(error.error)} at line ${line}.`)
  }

  get value(): unknown {
    return parse(this.#withoutBom)
  }

  /** Adds a last member to the list at `path`, or with `key` to the object there. */
  append(path: JSONPath, key: string | null, value: unknown): void {
    const holder = this.#nodeAt(path)
    const last = holder.children?.at(-1)
    const step = /^[ \t]+(?=")/m.exec(this.text)?.[0] ?? '  '
    const lineAt = (depth: number): string => (this.text.includes('\r\n') ? '\r\n' : '\n') + step.repeat(depth)
    const member = (key === null ? '' : `${JSON.stringify(key)}: `) + JSON.stringify(value, null, step)
    const lines = `\n${member}`.replaceAll('\n', lineAt(path.length + 1))
    const at = last ? endOf(last) : holder.offset + 1
    this.#splice(at, at, last ? `,${lines}` : holder.length === 2 ? lines + lineAt(path.length) : lines)
  }

  remove(path: JSONPath): void {
    const value = this.#nodeAt(path)
    const member = value.parent?.type === 'property' ? value.parent : value
    const holder = member.parent as Node
    const siblings = holder.children ?? []
    const last = siblings[siblings.indexOf(member) - 1]
    const next = siblings[siblings.indexOf(member) + 1]
    if (last) this.#splice(endOf(last), endOf(member), '')
    else if (next) this.#splice(member.offset, next.offset, '')
    else {
      const rest = this.text.slice(endOf(member), endOf(holder) - 1)
      this.#splice(holder.offset + 1, endOf(holder) - 1, rest.trim() === '' ? '' : rest)
    }
  }

  /** Replaces a BOM with a space, so that offsets stay the same. */
  get #withoutBom(): string {
    return this.text.replace(/^\ufeff/, ' ')
  }

  #nodeAt(path: JSONPath): Node {
    return findNodeAtLocation(parseTree(this.#withoutBom) as Node, path) as Node
  }

  #splice(start: number, end: number, middle: string): void {
    this.text = this.text.slice(0, start) + middle + this.text.slice(end)
  }
}
