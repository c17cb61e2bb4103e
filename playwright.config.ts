import { availableParallelism } from 'node:os'
import { defineConfig } from '@playwright/test'

const MOST_WORKERS = 4

export default defineConfig({
  testDir: 'e2e',
  testMatch: '*.spec.ts',
  // Only on Linux does each worker have a display, and with it a clipboard and a keyboard focus, of its own.
  workers: process.platform === 'linux' ? Math.min(availableParallelism(), MOST_WORKERS) : 1,
  forbidOnly: true,
  reporter: 'list',
  timeout: 120_000,
  expect: { timeout: 20_000 },
})
