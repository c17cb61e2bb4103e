// The command that runs the launcher, for each shell that an agent may use. Every one prints nothing and succeeds, even
// after Backtrail has been uninstalled.
import { win32 } from 'node:path'
import { quote } from 'shlex'
import { batchFileOf } from '../launcher.ts'
import { WAIT_SECONDS } from './tool.ts'

type Arguments = (string | number)[]

const withSlashes = (path: string): string => path.replaceAll('\\', '/')
/** PowerShell also takes typographic quotes for quotes. */
const singleQuoted = (text: string): string => `'${text.replace(/['\u2018-\u201b]/g, '$&$&')}'`

/** A PowerShell expression for `text` that holds none of the characters that cmd acts on. */
function powerShellText(text: string): string {
  const parts = text.split(/(["&|<>^%!])/)
  return parts.map((part, index) => (index % 2 ? `[char]${part.charCodeAt(0)}` : singleQuoted(part))).join(' + ')
}

export function posixCommand(launcher: string, ...args: Arguments): string {
  return `${quote(withSlashes(launcher))} ${args.join(' ')} >/dev/null 2>&1 || true`
}

/** For PowerShell on Linux and macOS. */
export function powerShellThroughSh(launcher: string, ...args: Arguments): string {
  return `try { sh ${singleQuoted(withSlashes(launcher))} ${args.join(' ')} *> $null } catch {}; exit 0`
}

/** For PowerShell on Windows. */
export function powerShellCommand(launcher: string, ...args: Arguments): string {
  const steps = [
    `$hook = ${powerShellText(batchFileOf(launcher))}`,
    '$null = Get-Item -Force -LiteralPath $hook -ErrorAction Stop',
    // cmd complains when it starts in a network folder, such as a project in WSL.
    'Set-Location $PSHOME',
    // Versions of PowerShell differ in how they pass quotes on, and cmd would expand a `%NAME%` in the path itself.
    '$env:BACKTRAIL_HOOK = [char]34 + $hook + [char]34',
    // `/d` skips the user's AutoRun commands.
    `$null = cmd.exe /d /v:off /c %BACKTRAIL_HOOK% ${args.join(' ')}`,
  ]
  return `try { ${steps.join('; ')} } catch {}; exit 0`
}

/**
 * For an agent that uses Git Bash if it finds it, and otherwise PowerShell. Bash takes `` `# <#` `` for an empty command
 * and all after the last `#` for a comment. PowerShell skips the block comment from `<#` to `#>`.
 */
export function bashOrPowerShellCommand(launcher: string, ...args: Arguments): string {
  const forBash = `>/dev/null; ${posixCommand(launcher, ...args)}; exit 0`
  return `echo \`# <#\` ${forBash} #> >$null; ${powerShellCommand(launcher, ...args)}`
}

/**
 * For an agent that uses PowerShell or cmd. PowerShell takes all after `#` for a comment, and cmd echoes all before it
 * to nul. There are no double quotes, because releases of Codex differ in how they pass those to cmd.
 */
export function powerShellOrCmdCommand(launcher: string, ...args: Arguments): string {
  const { dir, base } = win32.parse(batchFileOf(launcher))
  const run = `(if exist ${base} .\\${base} ${args.join(' ')} >nul 2>&1)`
  const forCmd = `cd /d ${dir.replace(/[&^%!]/g, '^$&')} 2>nul && ${run} & exit 0`
  return `echo $null; ${powerShellCommand(launcher, ...args)} # >nul & ${forCmd}`
}

/**
 * JavaScript for a plugin, which starts the launcher, whose path is in `LAUNCHER`. `options` is code too. On Windows the path goes
 * through a variable, because cmd would expand a `%NAME%` in it.
 */
export function spawnCode(platform: NodeJS.Platform, launcher: string, source: string, options: string): string {
  if (platform !== 'win32') return `spawn('sh', [LAUNCHER, '${source}', '${WAIT_SECONDS}'], ${options})`
  const args = `['/d', '/v:off', '/s', '/c', '""%BACKTRAIL_HOOK%" ${source} ${WAIT_SECONDS}"']`
  const env = `{ ...process.env, BACKTRAIL_HOOK: ${JSON.stringify(batchFileOf(launcher))} }`
  const cmd = "process.env.SystemRoot + '\\\\System32\\\\cmd.exe'"
  return `spawn(${cmd}, ${args}, { ...${options}, windowsVerbatimArguments: true, env: ${env} })`
}

/** Each shell escapes the quotes in a path in its own way. */
const withoutQuotes = (text: string): string => text.replace(/['"\u2018-\u201b]/g, '')

/** Whether one of these commands, or one that an earlier release wrote, runs this launcher. */
export function namesLauncher(command: string, launcher: string): boolean {
  const spellings = [withSlashes(launcher), powerShellText(launcher)]
  return spellings.some((spelling) => withoutQuotes(command).includes(withoutQuotes(spelling)))
}
