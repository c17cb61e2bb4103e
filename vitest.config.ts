import { globSync, readFileSync, statfsSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { join, sep } from 'node:path'
import { defineConfig } from 'vitest/config'

const ALL = 'src/**/*.test.ts'

/** These make and delete thousands of files, or huge ones, and do not depend on the kind of disk. */
const MANY_FILES = [
  'src/main/cli/{limits,reading}.test.ts',
  'src/main/codecs/{suite,odd-records}.test.ts',
  'src/main/export/exporting.test.ts',
  'src/main/keep/same-answers.test.ts',
  'src/main/library/digests/digests.test.ts',
  'src/main/restore/faults.test.ts',
  'src/main/usage/usage.test.ts',
]

/** These take so long that they must not start last. */
const SLOW = [
  'src/main/library/process-watch.test.ts',
  'src/main/restore/apply.test.ts',
  'src/main/vault/vault.test.ts',
]

/** A replaced module, global or clock leaves traces in the modules that saw it, so these need a process of their own. */
const MOCKING = globSync(ALL, { cwd: import.meta.dirname })
  .filter((path) =>
    /vi\.(mock|doMock|stubGlobal|useFakeTimers)\(/.test(readFileSync(join(import.meta.dirname, path), 'utf8')),
  )
  .map((path) => path.replaceAll(sep, '/'))

const MEMORY_FOLDER = '/dev/shm'
const LEAST_FREE_BYTES = 3 * 2 ** 30

/** Moves temporary folders into memory where Linux has room for them. A container often has only 64 MB there. */
function inMemory(): Record<string, string> {
  try {
    const { bavail, bsize } = statfsSync(MEMORY_FOLDER)
    return bavail * bsize >= LEAST_FREE_BYTES ? { TMPDIR: MEMORY_FOLDER } : {}
  } catch {
    return {}
  }
}

export const EVERY_TEST = { setupFiles: ['src/main/testing/isolate.ts'], testTimeout: 120_000 }

export default defineConfig({
  test: {
    globalSetup: ['src/main/testing/bundle.ts'],
    // One more than the cores, because many tests wait for a timer, the disk or another process.
    maxWorkers: availableParallelism() + 1,
    // Projects start in the order of their names, which leaves the short files for last.
    projects: [
      { test: { ...EVERY_TEST, name: 'files', include: MANY_FILES, env: inMemory() } },
      { test: { ...EVERY_TEST, name: 'isolated', include: [...SLOW, ...MOCKING], exclude: MANY_FILES } },
      // The other files take turns in the same processes, because loading the engine takes longer than most of them.
      {
        test: {
          ...EVERY_TEST,
          name: 'shared',
          include: [ALL],
          exclude: [...MANY_FILES, ...SLOW, ...MOCKING],
          isolate: false,
        },
      },
    ],
  },
})
