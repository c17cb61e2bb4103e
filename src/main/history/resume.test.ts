import { execFileSync } from 'node:child_process'
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { propertyRuns } from '../testing/codec-suite.ts'
import { scratchFolder } from '../testing/environment.ts'
import { needs } from '../testing/system.ts'
import { resumeCommand } from './resume.ts'

const PIECES = [...'\'"\\ $`;&|<>()*?[]{},~#!=%-é商a', '$(echo run)', '`echo run`', '$HOME', "''"]
const anyWord = fc.string({ unit: fc.constantFrom(...PIECES) })

test.each(['sh', 'bash'])('%s enters the folder and passes on each word as it is', (shell) => {
  needs('POSIX file names')
  const arrives = fc.property(
    anyWord.filter((word) => word && !word.startsWith('\\\\')),
    fc.array(anyWord),
    (folder, words) => {
      const parent = scratchFolder()
      mkdirSync(join(parent, folder))
      const command = resumeCommand({ cwd: folder, argv: ['printf', '%s\\n', 'words', ...words] })
      const printed = execFileSync(shell, ['-c', `${command} && pwd`], { cwd: parent, encoding: 'utf8' })
      expect(printed.split('\n')).toEqual(['words', ...words, join(parent, folder), ''])
    },
  )
  fc.assert(arrives, propertyRuns(60))
})

test.each(['\x03', '\n', '\x1b]0;', '\x9b'])('no command is offered for a word that holds %j', (control) => {
  expect(resumeCommand({ cwd: `/a${control}`, argv: ['claude'] })).toBeNull()
  expect(resumeCommand({ cwd: null, argv: ['claude', control] })).toBeNull()
})

test('a history from Windows is resumed in PowerShell, unless cmd.exe would read a word', () => {
  const cwd = "C:\\Users\\O'Neil’s [shop] $env:x"
  expect(resumeCommand({ cwd, argv: ['claude', '--resume', '5e1f-07'] })).toBe(
    "Set-Location -LiteralPath 'C:\\Users\\O''Neil’’s [shop] $env:x'; if ($?) { claude --resume '5e1f-07' }",
  )
  for (const word of ['a&calc', '%PATH%', 'a"b']) expect(resumeCommand({ cwd, argv: ['claude', word] })).toBeNull()
})
