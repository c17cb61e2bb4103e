import { join } from 'node:path'
import { expect, test } from 'vitest'
import { write } from '../library/testing/libraries.ts'
import { scratchFolder } from '../testing/environment.ts'
import { onPathOnly } from './programs.ts'

test('on Windows a program is found as a launcher on the PATH, never by a relative folder', () => {
  const bin = scratchFolder()
  write(join(bin, 'codex'), '#!/bin/sh')
  const launcher = write(join(bin, 'codex.cmd'), '')
  const env = { Path: `;.;"${bin}"`, PATHEXT: '.EXE;.CMD;.JSON' }
  const found = ['codex', 'codex.cmd', 'package'].map((name) => onPathOnly(name, env, 'win32'))
  expect(found).toEqual([launcher, launcher, null])
  expect(onPathOnly('codex', env, 'darwin')).toBe('codex')
})
