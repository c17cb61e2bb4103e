// Runs before every test file, so that no test can reach this machine's own stores or settings.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll } from 'vitest'
import { isolatedEnv } from './environment.ts'

const root = mkdtempSync(join(tmpdir(), 'backtrail-test-'))
// Tests start hundreds of threads and processes, each of which would compile the sources anew.
process.env.NODE_COMPILE_CACHE = join(import.meta.dirname, '../../../node_modules/.cache/tests')
const env = { ...isolatedEnv(root), TMPDIR: root, ELECTRON_RUN_AS_NODE: '1', NODE_NO_WARNINGS: '1' }
for (const name of Object.keys(process.env)) if (!name.startsWith('VITEST')) delete process.env[name]
Object.assign(process.env, env)

afterAll(() => rmSync(root, { recursive: true, force: true }), 120_000)
