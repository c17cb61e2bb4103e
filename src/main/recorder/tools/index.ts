import { claudeCode } from './claude-code.ts'
import { codex } from './codex.ts'
import { copilot } from './copilot.ts'
import { gemini } from './gemini.ts'
import { opencode } from './opencode.ts'
import { pi } from './pi.ts'
import type { Tool } from './tool.ts'

export const TOOLS: readonly Tool[] = [claudeCode, codex, opencode, gemini, copilot, pi]
