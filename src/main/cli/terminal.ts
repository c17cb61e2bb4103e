// All that the commands print goes through here, so that text from a store cannot drive the terminal.
import { once } from 'node:events'
import { createInterface } from 'node:readline/promises'
import { styleText } from 'node:util'
import { codeOf, messageOf, Refusal } from '../../shared/errors.ts'
import { printable, spelledOut, toJson } from '../engine/text.ts'

export type Style = Parameters<typeof styleText>[0]
type Part = string | [Style, string]

let hasReader = true
let isOnlyPrinting = false

/** A reader that has seen enough, such as `head`, ends the output. The work goes on to its own result. */
export function outliveReaders(): void {
  process.stderr.on('error', () => undefined)
  process.stdout.on('error', (error) => {
    hasReader = false
    if (codeOf(error) !== 'EPIPE' && codeOf(error) !== 'EOF') {
      warn(messageOf(error))
      process.exit(1)
    }
    if (isOnlyPrinting) process.exit()
  })
}

/** For a command whose whole work is what it prints. */
export function endWithReader(): void {
  isOnlyPrinting = true
}

export async function writeBytes(bytes: Uint8Array | string): Promise<void> {
  if (hasReader && !process.stdout.write(bytes)) await once(process.stdout, 'drain').catch(() => undefined)
}

/** A file's bytes: exact when they go to a pipe or a file, made printable when they go to a terminal. */
export function writeContent(content: Buffer | string): Promise<void> {
  return writeBytes(process.stdout.isTTY ? printable(content.toString()) : content)
}

/** One line, whatever its parts hold: a name can neither forge a second line nor hide a piece of itself. */
export function print(...parts: Part[]): Promise<void> {
  const spelled = (text: string): string => spelledOut(text).replaceAll('\n', '\\n')
  const styled = parts.map((part) => (typeof part === 'string' ? spelled(part) : styleText(part[0], spelled(part[1]))))
  return writeBytes(`${styled.join('')}\n`)
}

/** A progress bar draws its line again after each carriage return. */
function lastDrawing(line: string): string {
  return line.split('\r').findLast((drawing) => printable(drawing) !== '') ?? ''
}

/** Prose or a program's output, with `margin` before each of its lines. */
export function printText(text: string, margin: string, style: Style = 'reset'): Promise<void> {
  const settled = text.includes('\r') ? text.split('\n').map(lastDrawing).join('\n') : text
  return writeBytes(`${styleText(style, margin + printable(settled).replaceAll('\n', `\n${margin}`))}\n`)
}

export function warn(message: string): void {
  process.stderr.write(`${printable(message)}\n`)
}

export function printJson(value: unknown): Promise<void> {
  return writeBytes(`${toJson(value)}\n`)
}

/** Set where an older Node runs the command in Electron, which on Windows cannot read the terminal itself. */
const launcherAsks = process.env.BACKTRAIL_LAUNCHER_ASKS === '1' && process.send !== undefined
delete process.env.BACKTRAIL_LAUNCHER_ASKS

export const canAsk = (): boolean => launcherAsks || process.stdin.isTTY

async function answerTo(question: string): Promise<string> {
  if (launcherAsks) {
    process.send?.(question)
    return String((await once(process, 'message'))[0])
  }
  const terminal = createInterface({ input: process.stdin, output: process.stderr })
  const answer = await terminal.question(question).catch(() => '')
  terminal.close()
  return answer
}

const confirm = async (question: string): Promise<boolean> =>
  /^y(es)?$/i.test((await answerTo(`${question} [y/N] `)).trim())

/** Throws unless the user has agreed. `question` is null where there is nothing to ask. */
export async function requireConsent({ yes }: { yes?: boolean }, question: string | null): Promise<void> {
  if (yes) return
  if (!canAsk()) throw new Refusal('Nothing was written. Without a terminal to ask on, add --yes.')
  if (question !== null && !(await confirm(question))) throw new Refusal('Nothing was written.')
}
