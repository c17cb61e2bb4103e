import { availableParallelism } from 'node:os'
import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['src/**/*.test.ts'],
    setupFiles: ['src/main/testing/isolate.ts'],
    testTimeout: 120_000,
    maxWorkers: availableParallelism(),
  },
})
