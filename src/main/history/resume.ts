// The command that resumes a history, for the shell of the system that it ran on.
import { join, quote } from 'shlex'
import type { Resume } from '../../shared/model.ts'
import { displayPath } from '../io/mounts.ts'

/** A terminal acts on control characters when they are pasted, even inside quotes. */
const CONTROL = /\p{Cc}/u
const WINDOWS_PATH = /^([a-z]:[\\/]|\\\\[\w.?-]+\\)/i
/**
 * Programs installed by npm start through cmd.exe, which interprets these characters however PowerShell quotes them.
 */
const READ_BY_CMD = /["%&|<>^!]|^--%$|^$/
/** PowerShell takes curly quotes for straight ones. */
const SINGLE_QUOTE = /['\u2018-\u201b]/g

function forPosix(folder: string | null, commands: string[][]): string {
  return [...(folder ? [`cd ${quote(folder.replace(/^-/, './-'))}`] : []), ...commands.map(join)].join(' && ')
}

const inQuotes = (word: string): string => `'${word.replace(SINGLE_QUOTE, '$&$&')}'`

/** Avoids `&&`, which the PowerShell that comes with Windows lacks. */
function forPowerShell(folder: string | null, commands: string[][]): string | null {
  if (commands.flat().some((word) => READ_BY_CMD.test(word))) return null
  const spelled = (word: string): string => (/^(--)?[a-z][a-z\d-]*$/i.test(word) ? word : inQuotes(word))
  const lines = commands.map((words) => words.map(spelled).join(' ').replace(/^'/, "& '"))
  return [...(folder ? [`Set-Location -LiteralPath ${inQuotes(folder)}`] : []), ...lines].reduceRight(
    (rest, line) => `${line}; if ($?) { ${rest} }`,
  )
}

/** Every word comes from a store, so every word is quoted. Returns null if quoting cannot make the command safe. */
export function resumeCommand(resume: Resume | null): string | null {
  if (!resume) return null
  // A history in a Backtrail bundle is resumed at its original paths, where it would be restored.
  const commands = [...(resume.first ? [resume.first] : []), resume.argv].map((words) => words.map(displayPath))
  const folder = resume.cwd && displayPath(resume.cwd)
  if ([folder ?? '', ...commands.flat()].some((word) => CONTROL.test(word))) return null
  const isForWindows = folder ? WINDOWS_PATH.test(folder) : process.platform === 'win32'
  return isForWindows ? forPowerShell(folder, commands) : forPosix(folder, commands)
}
