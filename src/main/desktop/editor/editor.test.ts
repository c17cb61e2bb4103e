import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '../../testing/environment.ts'
import { needs, slashed } from '../../testing/system.ts'
import { customWords } from './custom-command.ts'
import { installedEditors } from './known-editors.ts'
import { launchEditor } from './launch.ts'

const LOGS_ARGUMENTS = '#!/bin/sh\nprintf "%s\\n" "$ELECTRON_RUN_AS_NODE" "$@" > "$HOME/log"\n'

/** A home folder that holds the programs. Editors that are really installed on this machine are filtered out. */
function machineWith(platform, programs, script = LOGS_ARGUMENTS) {
  const home = scratchFolder()
  for (const program of programs) {
    fs.mkdirSync(dirname(join(home, program)), { recursive: true })
    fs.writeFileSync(join(home, program), script, { mode: 0o755 })
  }
  const PATH = ['.', join(home, 'sbin'), join(home, 'bin')].join(platform === 'win32' ? ';' : ':')
  const folders = { LOCALAPPDATA: join(home, 'Local'), ProgramFiles: join(home, 'Program Files') }
  const machine = { home, platform, env: { PATH, HOME: home, ELECTRON_RUN_AS_NODE: '1', ...folders } }
  return {
    machine,
    found: () =>
      installedEditors(machine).flatMap(({ words: [path] }) =>
        path.startsWith(home) ? slashed(path.slice(home.length + 1)) : [],
      ),
    logged: () => fs.readFileSync(join(home, 'log'), 'utf8').split('\n').slice(0, -1),
  }
}

test.each([
  ['linux', ['bin/code', 'bin/subl', '.local/share/JetBrains/Toolbox/scripts/goland'], ['sbin/zed']],
  [
    'darwin',
    [
      'Applications/Visual Studio Code.app/Contents/Resources/app/bin/code',
      'Applications/Zed.app/Contents/MacOS/cli',
      'Applications/PyCharm CE.app/Contents/MacOS/pycharm',
    ],
    [],
  ],
  [
    'win32',
    ['Local/Programs/cursor/Cursor.exe', 'Program Files/JetBrains/IntelliJ IDEA 2025.10/bin/idea64.exe'],
    ['bin/code.cmd', 'bin/code', 'Program Files/JetBrains/IntelliJ IDEA 2025.2/bin/idea64.exe'],
  ],
])('finds the editors of %s', (platform, editors, others) => {
  // A PATH that is split at colons cannot hold a drive letter.
  if (platform !== 'win32') needs('POSIX file names')
  expect(machineWith(platform, [...editors, ...others]).found()).toEqual(editors)
})

test('a file’s name reaches the editor as one argument, whatever it holds', async () => {
  needs('executable shell scripts')
  const { machine, logged } = machineWith('linux', ['bin/code', 'bin/idea', 'my tools/edit'])
  const file = '/work/--wait $(touch made) `id`; "$&" {line}.js'
  await launchEditor({ id: 'code' }, machine, file, 7)
  expect(logged()).toEqual(['', '--goto', `${file}:7`])
  await launchEditor({ id: 'idea' }, machine, file, 7)
  expect(logged()).toEqual(['', '--line', '7', file])
  await launchEditor({ id: 'custom', command: '"~/my tools/edit" +{line} \'a b\'' }, machine, file, 7)
  expect(logged()).toEqual(['', '+7', 'a b', file])
  expect(fs.existsSync(join(machine.home, 'made'))).toBe(false)
  await expect(launchEditor({ id: 'code' }, machine, '--wait', 1)).rejects.toThrow('not an absolute path')
})

test('says why the editor did not start', async () => {
  needs('executable shell scripts')
  const { machine } = machineWith('linux', ['bin/code', 'bin/subl'], '#!/bin/sh\nexit 3\n')
  await expect(launchEditor({}, machine, '/a', 1)).rejects.toThrow('Choose the editor')
  await expect(launchEditor({ id: 'gone' }, machine, '/a', 1)).rejects.toThrow('no longer installed')
  await expect(launchEditor({ id: 'code' }, machine, '/a', 1)).rejects.toThrow('code stopped at once, with status 3')
  const broken = machineWith('linux', ['bin/code'], '#!/nowhere\n').machine
  await expect(launchEditor({ id: 'code' }, broken, '/a', 1)).rejects.toThrow('could not be started')
})

test.each([
  ['', 'must start with'],
  ['{file}', 'must start with'],
  ['edit "{file}', 'not closed'],
  ['xdg-open {file}', 'could run the file'],
  ['/usr/bin/open {file}', 'could run the file'],
  ['C:\\Windows\\System32\\CMD.EXE /c edit {file}', 'could run the file'],
  ['edit bash -c "vim {file}"', 'could run the file'],
  ['edit "vim {file}"', 'argument of its own'],
  ['edit -{file}', 'argument of its own'],
  ['edit -e {file}', 'would run the file'],
  ['code.cmd {file}', 'needs a shell'],
  ['bin/edit {file}', 'not found'],
  ['missing {file}', 'not found'],
])('refuses the command %j', (command, reason) => {
  expect(() => customWords(command, machineWith('linux', ['bin/edit']).machine)).toThrow(reason)
})
