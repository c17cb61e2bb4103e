import { claudeCode } from './claude-code.ts'
import { gemini } from './gemini.ts'
import { pi } from './pi.ts'
import type { Tool } from './tool.ts'

export const TOOLS: readonly Tool[] = [claudeCode, gemini, pi]
