// Everything that the commands print goes through here, so that text from a store cannot send control sequences to the
// terminal.
import { once } from 'node:events'
import { createInterface } from 'node:readline/promises'
import { styleText } from 'node:util'
import { codeOf, messageOf, Refusal } from '../../shared/errors.ts'
import { escapeControls, printable, toJson } from '../engine/text.ts'

export type Style = Parameters<typeof styleText>[0]
export type Part = string | [Style, string]

let isStdoutOpen = true
let isOnlyPrinting = false

/**
 * When the reader of a pipe, such as `head`, closes it, output stops but the command still finishes its work and sets
 * its own exit code.
 */
export function handleClosedPipes(): void {
  process.stderr.on('error', () => undefined)
  process.stdout.on('error', (error) => {
    isStdoutOpen = false
    if (codeOf(error) !== 'EPIPE' && codeOf(error) !== 'EOF') {
      warn(messageOf(error))
      process.exit(1)
    }
    if (isOnlyPrinting) process.exit()
  })
}

/** Makes the process exit as soon as stdout is closed. For commands that do nothing but print. */
export function exitWhenStdoutCloses(): void {
  isOnlyPrinting = true
}

export async function writeBytes(bytes: Uint8Array | string): Promise<void> {
  if (isStdoutOpen && !process.stdout.write(bytes)) await once(process.stdout, 'drain').catch(() => undefined)
}

/** Writes a file's content: exactly to a pipe or a file, and without control characters to a terminal. */
export function writeContent(content: Buffer | string): Promise<void> {
  return writeBytes(process.stdout.isTTY ? printable(content.toString()) : content)
}

/**
 * Prints exactly one line. Newlines and control characters are escaped, so that a name cannot forge a second line or
 * hide part of itself.
 */
export function print(...parts: Part[]): Promise<void> {
  const spelled = (text: string): string => escapeControls(text).replaceAll('\n', '\\n')
  const styled = parts.map((part) => (typeof part === 'string' ? spelled(part) : styleText(part[0], spelled(part[1]))))
  return writeBytes(`${styled.join('')}\n`)
}

/** Returns the text that a line ends up showing. A progress bar redraws its line after each carriage return. */
function lastRedraw(line: string): string {
  return line.split('\r').findLast((drawing) => printable(drawing) !== '') ?? ''
}

/** Prints prose or a program's output, with `margin` before each line. */
export function printText(text: string, margin: string, style: Style = 'reset'): Promise<void> {
  const settled = text.includes('\r') ? text.split('\n').map(lastRedraw).join('\n') : text
  return writeBytes(`${styleText(style, margin + printable(settled).replaceAll('\n', `\n${margin}`))}\n`)
}

export function warn(message: string): void {
  process.stderr.write(`${printable(message)}\n`)
}

export function printJson(value: unknown): Promise<void> {
  return writeBytes(`${toJson(value)}\n`)
}

/**
 * True when the launcher runs the command in Electron because its own Node is too old. On Windows, Electron cannot read
 * from the terminal, so the launcher asks the questions for it.
 */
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
  if (!canAsk()) throw new Refusal('Nothing was written. There is no terminal to ask for confirmation, so add --yes.')
  if (question !== null && !(await confirm(question))) throw new Refusal('Nothing was written.')
}
