import { defineConfig } from 'vitest/config'
import { EVERY_TEST } from '../../vitest.config.ts'

export default defineConfig({ test: { ...EVERY_TEST, include: ['e2e/windows/*.test.ts'], hookTimeout: 120_000 } })
