import { claudeCode } from './claude-code.ts'
import type { Tool } from './tool.ts'

export const TOOLS: readonly Tool[] = [claudeCode]
