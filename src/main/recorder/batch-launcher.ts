// The launcher as a batch file, for Windows, where an agent may have no sh. It does what the script in launcher.ts does.
import { win32 } from 'node:path'
import { copiedHookFile } from './hook-code.ts'
import { type HookProgram, traceFiles } from './launcher.ts'

/** Where Node is usually installed. */
const NODES = ['node.exe', '%ProgramFiles%\\nodejs\\node.exe']

const isAscii = (text: string): boolean => /^[ -~]*$/.test(text)
const literal = (text: string): string => text.replaceAll('%', '%%')

/**
 * cmd reads a batch file in the console's code page, which differs from one agent to the next, so the file must be
 * ASCII. A path such as C:\Users\José\app.exe is therefore written relative to a variable. Null if that does not help.
 */
function wordFor(text: string, folders: Record<string, string>): string | null {
  if (isAscii(text)) return `"${literal(text)}"`
  for (const [variable, folder] of Object.entries(folders)) {
    const route = win32.relative(folder, text)
    if (isAscii(route) && !win32.isAbsolute(route)) return `"%${variable}%\\${literal(route)}"`
  }
  return null
}

/** `home` is Backtrail's own folder, in which the file lies, and `profile` is the user's. */
export function batchLauncher(home: string, profile: string, programs: readonly HookProgram[]): string {
  const inHome = (path: string): string => `"%BACKTRAIL_FOLDER%\\${win32.relative(home, path)}"`
  const run = (command: string): string[] => [
    `${command} "%BACKTRAIL_FOLDER%" %* >nul 2>&1`,
    'if "%ERRORLEVEL%"=="0" exit /b 0',
  ]
  const attempts = programs.flatMap(({ argv, env }) => {
    const words = argv.map((each) => wordFor(each, { BACKTRAIL_FOLDER: home, USERPROFILE: profile }))
    const variables = Object.entries(env).map(([name, value]) => `set "${name}=${literal(value)}"`)
    return words.includes(null) ? [] : [...variables, ...run(words.join(' '))]
  })
  const [first, last] = traceFiles(home).map(inHome)
  return [
    '@echo off',
    'rem Written by Backtrail, which repairs it at every start. It prints nothing and always succeeds.',
    'setlocal EnableExtensions DisableDelayedExpansion',
    'rem The dot keeps the last backslash from escaping a quote.',
    'set "BACKTRAIL_FOLDER=%~dp0."',
    'set "NODE_OPTIONS="',
    'set "NODE_EXTRA_CA_CERTS="',
    'rem Outside the project, so that the project has no say in which Node runs.',
    'cd /d "%SystemRoot%"',
    ...attempts,
    ...NODES.flatMap((node) => run(`"${node}" --no-warnings ${inHome(copiedHookFile(home))}`)),
    `if not exist ${first} echo failed>${first}`,
    `echo failed>${last}`,
    'exit /b 0',
    '',
  ].join('\r\n')
}
