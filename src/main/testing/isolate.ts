// Runs before every test file, so that no test can reach this machine's own stores or settings.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeEach, vi } from 'vitest'
import { isolatedEnv, temporaryFolderAt } from './environment.ts'
import { skipWith } from './system.ts'

const outerTemporaryFolder = tmpdir()
// The temporary folder lies behind a link on macOS, and can have a short name on Windows.
const root = realpathSync.native(mkdtempSync(join(outerTemporaryFolder, 'backtrail-test-')))
// Tests start hundreds of threads and processes, each of which would compile the sources anew.
process.env.NODE_COMPILE_CACHE = join(import.meta.dirname, '../../../node_modules/.cache/tests')
const env = { ...isolatedEnv(root), ...temporaryFolderAt(root), ELECTRON_RUN_AS_NODE: '1', NODE_NO_WARNINGS: '1' }
for (const name of Object.keys(process.env)) if (!name.startsWith('VITEST')) delete process.env[name]
Object.assign(process.env, env)

beforeEach(({ skip }) => skipWith(skip))

afterAll(() => {
  // Another test file may follow in this process.
  vi.useRealTimers()
  vi.restoreAllMocks()
  Object.assign(process.env, temporaryFolderAt(outerTemporaryFolder))
  try {
    rmSync(root, { recursive: true, force: true })
  } catch (error) {
    // Windows cannot delete a database that this process still has open.
    if (process.platform !== 'win32') throw error
  }
}, 120_000)
