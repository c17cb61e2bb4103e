import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { put } from '../codecs/claude-code/testing/transcripts.ts'
import { scratchFolder } from '../testing/environment.ts'
import { needs } from '../testing/system.ts'
import { hostsInWsl } from './wsl.ts'

test('finds the homes in the distributions that wsl.exe lists as running, and none without it', async () => {
  needs('executable shell scripts')
  const SystemRoot = scratchFolder()
  const share = scratchFolder()
  const windows = { platform: 'win32', home: '', env: { SystemRoot, PATH: process.env.PATH } }
  for (const name of ['Ubuntu-24.04', 'Stopped']) put(join(share, name, 'home/dev/.profile'), '')
  expect(await hostsInWsl(windows, share)).toEqual([])

  const program = join(SystemRoot, 'System32/wsl.exe')
  put(`${program}.answer`, Buffer.from('Ubuntu-24.04\r\ndocker-desktop\r\n', 'utf16le'))
  put(program, '#!/bin/sh\n[ "$2" = --running ] && cat "$0.answer"\n')
  chmodSync(program, 0o755)
  expect(await hostsInWsl(windows, share)).toEqual(
    ['home/dev', 'root'].map((home) => ({ env: {}, home: join(share, 'Ubuntu-24.04', home), platform: 'linux' })),
  )
})
