import { defineConfig } from 'vitest/config'
import unit from '../../vitest.config.ts'

export default defineConfig({ test: { ...unit.test, include: ['e2e/windows/*.test.ts'], hookTimeout: 120_000 } })
