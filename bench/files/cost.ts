// The processor time and the peak memory of one process.
import { strictEqual } from 'node:assert'
import { spawnSync } from 'node:child_process'
import { closeSync, openSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { isolatedEnv } from '../../src/main/testing/environment.ts'

const PRINT_USAGE_ON_EXIT =
  'data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))'

export interface Cost {
  ms: number
  bytes: number
  /** What it printed. */
  output(): string
}

/** On Electron's Node directly, so that all the work is in one process. Of several runs, the least of each figure. */
export function costOf(args: readonly string[], scratch: string, rounds: number, input = ''): Cost {
  const env = { ...isolatedEnv(scratch), ELECTRON_RUN_AS_NODE: '1', NODE_NO_WARNINGS: '1' }
  const outputFile = join(scratch, 'output')
  const cost = { ms: Infinity, bytes: Infinity, output: () => readFileSync(outputFile, 'utf8') }
  for (let round = 0; round < rounds; round++) {
    const output = openSync(outputFile, 'w')
    const { status, stderr } = spawnSync(process.execPath, ['--import', PRINT_USAGE_ON_EXIT, ...args], {
      env,
      input,
      stdio: ['pipe', output, 'pipe'],
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
    })
    closeSync(output)
    strictEqual(status, 0, stderr)
    const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr.trim().split('\n').at(-1) ?? '')
    cost.ms = Math.min(cost.ms, (userCPUTime + systemCPUTime) / 1000)
    cost.bytes = Math.min(cost.bytes, maxRSS * 1024)
  }
  return cost
}
