// Starts the user's editor on a file, without a shell.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { basename, isAbsolute } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { messageOf, Refusal } from '../../../shared/errors.ts'
import { CUSTOM_EDITOR, type EditorChoice } from '../../../shared/opening-files.ts'
import { customWords } from './custom-command.ts'
import { installedEditors, type Machine } from './known-editors.ts'

/** A program that is still running after this long has started. */
const START_MS = 1500

/** These would make an editor that is built on Electron run as Node, or pass for Backtrail on the desktop. */
const OWN_VARIABLE = /^(ELECTRON_.*|CHROME_DESKTOP|NODE_OPTIONS)$/i

function chosenWords({ id, command = '' }: EditorChoice, machine: Machine): string[] {
  if (id === CUSTOM_EDITOR) return customWords(command, machine)
  const installed = installedEditors(machine)
  const editor = id === undefined && installed.length === 1 ? installed[0] : installed.find((each) => each.id === id)
  if (editor) return editor.words
  if (id !== undefined) throw new Refusal('The editor that you chose is no longer installed.')
  throw new Refusal(installed.length > 0 ? 'Choose the editor to open files in.' : 'No editor was found.')
}

/** `file` must be absolute, so that no editor takes it for an option. Throws a `Refusal` if the editor does not start. */
export async function launchEditor(choice: EditorChoice, machine: Machine, file: string, line: number): Promise<void> {
  if (!isAbsolute(file)) throw new Error(`${file} is not an absolute path.`)
  const [program = '', ...template] = chosenWords(choice, machine)
  // One pass with a function, because the file's name may itself hold `{line}` or `$&`.
  const args = template.map((word) =>
    word.replace(/\{(file|line)\}/g, (_, name) => String(name === 'file' ? file : line)),
  )
  await launchDetached([program, ...args], machine)
}

/** Starts a program that outlasts Backtrail. Throws a `Refusal` if it does not start, or stops at once. */
export async function launchDetached([program = '', ...args]: readonly string[], machine: Machine): Promise<void> {
  const env = Object.fromEntries(Object.entries(machine.env).filter(([name]) => !OWN_VARIABLE.test(name)))
  const child = spawn(program, args, { cwd: machine.home, env, detached: true, stdio: 'ignore' })
  child.unref()
  const [status] = await Promise.race([once(child, 'exit'), setTimeout(START_MS, [0])]).catch((error: unknown) => {
    throw new Refusal(`${basename(program)} could not be started: ${messageOf(error)}`)
  })
  if (status !== 0)
    throw new Refusal(`${basename(program)} stopped at once${status === null ? '' : `, with status ${status}`}.`)
}
