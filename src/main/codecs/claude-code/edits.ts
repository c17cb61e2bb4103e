// Repeats what the Edit, MultiEdit and Write tools did to a file.
import { isUtf8 } from 'node:buffer'
import { Refusal } from '../../../shared/errors.ts'
import { arr, type Json, obj, str } from '../../storage/shape.ts'

/** A successful call: its input, and the `toolUseResult` where one was kept. */
export interface RecordedEdit {
  path: string
  tool: string
  input: Json
  detail: Json
}

const toLf = (text: string): string => text.replaceAll('\r\n', '\n')
const straightened = (text: string): string => text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"')

function usesCrlf(text: string): boolean {
  const crlf = text.split('\r\n').length - 1
  return crlf > text.split('\n').length - 1 - crlf
}

/** The tool matches straight quotes against curly ones, and then curls those of the replacement to suit. */
function curledLike(found: string, replacement: string): string {
  const opens = (at: number): boolean => at === 0 || /[\s([{—–]/.test(replacement.charAt(at - 1))
  return replacement.replace(/["']/g, (quote: string, at: number) => {
    const pair = quote === '"' ? '“”' : '‘’'
    return [...pair].some((curly) => found.includes(curly)) ? pair.charAt(opens(at) ? 0 : 1) : quote
  })
}

function replaced(text: string, edit: Json, path: string): string {
  const [wanted, given] = [toLf(str(edit.old_string) ?? ''), toLf(str(edit.new_string) ?? '')]
  if (wanted === '') return given
  const at = text.includes(wanted) ? text.indexOf(wanted) : straightened(text).indexOf(straightened(wanted))
  if (at < 0) throw new Refusal(`${path} cannot be derived here: it was changed in a way that is not recorded.`)
  let found = text.slice(at, at + wanted.length)
  const replacement = found === wanted ? given : curledLike(found, given)
  if (replacement === '' && !found.endsWith('\n') && text.includes(`${found}\n`)) found += '\n'
  return edit.replace_all === true ? text.replaceAll(found, () => replacement) : text.replace(found, () => replacement)
}

/** The file just before the call. `known` is its last known content, which a command may have changed since. */
export function contentBefore({ path, detail }: RecordedEdit, known: Buffer | null): Buffer | null {
  const original = str(detail.originalFile) ?? str(detail.originalFileContents)
  if (known && !isUtf8(known)) throw new Refusal(`${path} cannot be derived here: it is not UTF-8 text.`)
  const text = known?.toString()
  if (original === undefined || (text !== undefined && toLf(text) === toLf(original))) return known
  // The record has LF even where the file has CRLF.
  return Buffer.from(text && usesCrlf(text) ? toLf(original).replaceAll('\n', '\r\n') : original)
}

export function contentAfter(edit: RecordedEdit, before: Buffer | null): Buffer {
  const { tool, input, detail, path } = edit
  if (tool === 'Write') return Buffer.from(str(detail.userModified ? detail.content : input.content) ?? '')
  // The result holds what was really written, which differs when the user amended the edit.
  const single = {
    ...input,
    new_string: detail.newString ?? input.new_string,
    ...(detail.userModified === true && { old_string: detail.oldString }),
  }
  const steps = tool === 'MultiEdit' ? arr(input.edits).map(obj) : [single]
  const text = before?.toString() ?? ''
  const after = steps.reduce((current, step) => replaced(current, step, path), toLf(text))
  return Buffer.from(usesCrlf(text) ? after.replaceAll('\n', '\r\n') : after)
}
