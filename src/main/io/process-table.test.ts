import { execFile } from 'node:child_process'
import { expect, test, vi } from 'vitest'
import { ProcessTable } from './process-table.ts'

vi.mock('node:child_process', () => ({ execFile: vi.fn() }))

const ROW = '  41     1 ttys004 S+ Thu Jan  1 10:00:00 2026 codex resume\n'

test.each([
  [null, ['codex']],
  [{ killed: true }, undefined],
])('on macOS, when listing the names ends with %j, the processes are %j', async (error, names) => {
  execFile.mockImplementation((_program, args, _options, done) =>
    args.includes('ucomm=') ? done(error, '  41 codex\n') : done(null, ROW),
  )
  const table = await ProcessTable.read({ platform: 'darwin', env: {} })
  expect(table?.all.map(({ name }) => name)).toEqual(names)
})
