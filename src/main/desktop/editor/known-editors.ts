// The editors that Backtrail can find by itself, and where each system installs them.
import fs from 'node:fs'
import { isAbsolute, join } from 'node:path'

export interface Machine {
  env: Readonly<Record<string, string | undefined>>
  home: string
  platform: NodeJS.Platform
}

interface KnownEditor {
  id: string
  name: string
  args: string[]
  /** Names on the search path of Linux and macOS. */
  programs: string[]
  /** A pattern for the installed folder's name, and the program's path inside that folder. */
  darwin?: [RegExp, string]
  win32?: [RegExp, string]
}

export interface InstalledEditor {
  id: string
  name: string
  /** The program's absolute path, then its arguments with `{file}` and `{line}`. */
  words: string[]
}

const GOTO = ['--goto', '{file}:{line}']
const WITH_COLON = ['{file}:{line}']
const LINE_OPTION = ['--line', '{line}', '{file}']

/** On Windows the `code` command is a batch file, which only a shell can run, so the .exe is started instead. */
function likeCode(id: string, name: string, app: string, win32: [RegExp, string], ...others: string[]): KnownEditor {
  const darwin: KnownEditor['darwin'] = [new RegExp(`^${app}\\.app$`), `Contents/Resources/app/bin/${id}`]
  return { id, name, args: GOTO, programs: [id, ...others], darwin, win32 }
}

/** The folder's name may go on with an edition or a version, as in "PyCharm Community Edition 2025.1". */
function jetBrains(id: string, name: string, ...others: string[]): KnownEditor {
  const folder = new RegExp(`^(JetBrains )?${name}\\b`)
  return {
    id,
    name,
    args: LINE_OPTION,
    programs: [id, `${id}.sh`, ...others],
    darwin: [folder, `Contents/MacOS/${id}`],
    win32: [folder, `bin/${id}64.exe`],
  }
}

const EDITORS: KnownEditor[] = [
  likeCode('code', 'VS Code', 'Visual Studio Code', [/^Microsoft VS Code$/, 'Code.exe'], 'com.visualstudio.code'),
  likeCode('cursor', 'Cursor', 'Cursor', [/^cursor$/i, 'Cursor.exe']),
  likeCode('windsurf', 'Windsurf', 'Windsurf', [/^Windsurf$/, 'Windsurf.exe']),
  likeCode('codium', 'VSCodium', 'VSCodium', [/^VSCodium$/, 'VSCodium.exe'], 'com.vscodium.codium'),
  {
    id: 'zed',
    name: 'Zed',
    args: WITH_COLON,
    programs: ['zeditor', 'zed', 'dev.zed.Zed'],
    darwin: [/^Zed\.app$/, 'Contents/MacOS/cli'],
    win32: [/^Zed$/, 'bin/zed.exe'],
  },
  {
    id: 'sublime',
    name: 'Sublime Text',
    args: WITH_COLON,
    programs: ['subl'],
    darwin: [/^Sublime Text\.app$/, 'Contents/SharedSupport/bin/subl'],
    win32: [/^Sublime Text\b/, 'subl.exe'],
  },
  jetBrains('idea', 'IntelliJ IDEA', 'intellij-idea-ultimate', 'intellij-idea-community'),
  jetBrains('webstorm', 'WebStorm'),
  jetBrains('pycharm', 'PyCharm', 'pycharm-professional', 'pycharm-community'),
  jetBrains('goland', 'GoLand'),
  jetBrains('clion', 'CLion'),
  jetBrains('rustrover', 'RustRover'),
  jetBrains('rider', 'Rider'),
  jetBrains('phpstorm', 'PhpStorm'),
  jetBrains('rubymine', 'RubyMine'),
  { id: 'kate', name: 'Kate', args: LINE_OPTION, programs: ['kate'] },
  { id: 'gedit', name: 'gedit', args: ['+{line}', '{file}'], programs: ['gedit'] },
  {
    id: 'notepad++',
    name: 'Notepad++',
    args: ['-n{line}', '{file}'],
    programs: [],
    win32: [/^Notepad\+\+$/, 'notepad++.exe'],
  },
]

/** An app that was started from the Dock or a desktop menu lacks these on its PATH. */
function usualFolders({ home, platform }: Machine): string[] {
  if (platform === 'win32') return []
  if (platform === 'darwin') return ['/opt/homebrew/bin', '/usr/local/bin', join(home, '.local/bin')]
  const inHome = ['bin', 'share/JetBrains/Toolbox/scripts', 'share/flatpak/exports/bin']
  return [...inHome.map((folder) => join(home, '.local', folder)), '/snap/bin', '/var/lib/flatpak/exports/bin']
}

/** A relative folder would depend on where Backtrail was started. `sbin` has a `zed` that is ZFS's event daemon. */
function searchPath(machine: Machine): string[] {
  const folders = machine.env.PATH?.split(machine.platform === 'win32' ? ';' : ':') ?? []
  return [...folders.filter((folder) => isAbsolute(folder) && !/\/sbin\/?$/.test(folder)), ...usualFolders(machine)]
}

function applicationFolders({ env, home, platform }: Machine): string[] {
  if (platform === 'darwin') return [join(home, 'Applications'), '/Applications']
  const bases = [env.LOCALAPPDATA && join(env.LOCALAPPDATA, 'Programs'), env.ProgramFiles, env['ProgramFiles(x86)']]
  return bases.flatMap((base) => (base ? [base, join(base, 'JetBrains')] : []))
}

function isProgram(path: string): boolean {
  try {
    fs.accessSync(path, fs.constants.X_OK)
    return fs.statSync(path).isFile()
  } catch {
    return false
  }
}

/** The highest version comes first. */
function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder).sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
  } catch {
    return []
  }
}

/** `name` is an absolute path, or a name on the search path. */
export function findProgram(name: string, machine: Machine): string | undefined {
  const file = machine.platform === 'win32' && !/\.exe$/i.test(name) ? `${name}.exe` : name
  if (/[\\/]/.test(file)) return isAbsolute(file) && isProgram(file) ? file : undefined
  return searchPath(machine)
    .map((folder) => join(folder, file))
    .find(isProgram)
}

function programOf(editor: KnownEditor, machine: Machine): string | undefined {
  const { platform } = machine
  const [pattern, inside = ''] = ((platform === 'darwin' || platform === 'win32') && editor[platform]) || []
  const installed = (pattern ? applicationFolders(machine) : []).flatMap((folder) =>
    namesIn(folder).flatMap((name) => (pattern?.test(name) ? join(folder, name, inside) : [])),
  )
  return installed.find(isProgram) ?? editor.programs.flatMap((name) => findProgram(name, machine) ?? [])[0]
}

export function installedEditors(machine: Machine): InstalledEditor[] {
  return EDITORS.flatMap((editor) => {
    const program = programOf(editor, machine)
    return program ? { id: editor.id, name: editor.name, words: [program, ...editor.args] } : []
  })
}
