import { execFileSync } from 'node:child_process'
import { appendFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { isolatedEnv } from '../../src/main/testing/environment.ts'
import { jsonLines, writeInto } from './generated.ts'

const AGENT = '20260101T000000Z-0000cafe'
const MODEL = 'claude-sonnet-5'
const FIRST_SECOND = Date.UTC(2026, 0, 1) / 1000

const numbered = (number: number): string => String(number).padStart(3, '0')
const secondOf = (step: number): number => FIRST_SECOND + step * 4
const dateOf = (second: number): string => new Date(second * 1000).toISOString().replace('.000', '')
const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`
const callOf = (step: number): { id: string; name: string; input: unknown } => ({
  id: `toolu_${step}`,
  name: 'bash',
  input: { command: `echo ${step} > count.txt` },
})

/** The agent's branch starts from this, which lets Backtrail rebuild its requests. */
const CONFIG = `commit refs/heads/config/default
committer lernie <> ${FIRST_SECOND} +0000
${data('config')}M 644 inline providers.yaml
${data(`roles:\n  worker:\n    model: ${MODEL}\n`)}reset refs/heads/agents/${AGENT}
from refs/heads/config/default
`

/** A commit for `git fast-import`. `mark` lets the step that starts from it learn its hash. */
function commit(subject: string, second: number, files: Record<string, string>, mark?: number): string {
  const changes = Object.entries(files).map(([path, content]) => `M 644 inline ${path}\n${data(content)}`)
  const header = `commit refs/heads/agents/${AGENT}\n${mark ? `mark :${mark}\n` : ''}`
  return `${header}committer lernie <> ${second} +0000\n${data(`${subject} [${AGENT}]`)}${changes.join('')}`
}

/** Gives the commit that each step starts from. */
function writeRepository(folder: string, steps: number): string[] {
  const goal = 'Count as far as you can.'
  const prompt = `---\nfrom: user\ndeposited_at: ${dateOf(FIRST_SECOND)}\n---\n${goal}`
  const commits = [
    commit('step 001: dispatch', FIRST_SECOND, { 'goal.md': goal, 'soul.md': 'You count.' }),
    commit('transcript 001: user', FIRST_SECOND, { 'messages/001-user.md': prompt }, 1),
  ]
  for (let step = 1; step <= steps; step++) {
    const reply = numbered(2 * step)
    const result = numbered(2 * step + 1)
    const used = JSON.stringify({ content: [{ type: 'tool_use', ...callOf(step) }] })
    const content = [{ type: 'text', text: 'Exit code: 0\n' }]
    const answered = JSON.stringify([{ type: 'tool_result', tool_use_id: callOf(step).id, content, is_error: false }])
    const changed = { [`messages/${result}-tool.json`]: answered, 'count.txt': `${step}\n` }
    commits.push(
      commit(`transcript ${reply}: ${MODEL}`, secondOf(step) + 1, { [`messages/${reply}-${MODEL}.json`]: used }),
      commit(`transcript ${result}: tool`, secondOf(step) + 2, changed, step + 1),
    )
  }
  const gitDir = join(folder, 'repo.git')
  const marks = join(folder, 'marks')
  const env = isolatedEnv(folder)
  execFileSync('git', ['init', '--quiet', '--bare', gitDir], { env })
  const input = CONFIG + commits.join('')
  execFileSync('git', ['--git-dir', gitDir, 'fast-import', '--quiet', `--export-marks=${marks}`], { env, input })
  const lines = readFileSync(marks, 'utf8').trim().split('\n')
  return lines.map((line) => line.split(' ')[1] as string)
}

function writeStep(folder: string, step: number, startCommit: string | undefined): void {
  const { id, name, input } = callOf(step)
  const timesFrom = (second: number): object => ({ started_at: dateOf(second), ended_at: dateOf(second + 1) })
  const write = (path: string, value: unknown): void => writeInto(join(folder, path), JSON.stringify(value, null, 2))
  write('meta.json', { commit: startCommit, ...timesFrom(secondOf(step)) })
  write('request.json', { model: MODEL, messages: [] })
  write(`tools/${id}/input.json`, { id, name, input })
  write(`tools/${id}/output.json`, { stdout: '', stderr: '', exit_code: 0, ...timesFrom(secondOf(step) + 1) })
  writeInto(join(folder, 'stderr.log'), '')
  const events = [
    { type: 'message_start', v: 1, id: `msg_${step}`, model: MODEL, role: 'assistant' },
    { type: 'content_start', index: 0, kind: { tool_use: { id, name } } },
    { type: 'content_delta', index: 0, delta: { json_delta: JSON.stringify(input) } },
    { type: 'content_stop', index: 0 },
    { type: 'usage', input_tokens: 8, output_tokens: 20, cache_read_tokens: 30 * step, cache_write_tokens: 30 },
    { type: 'finish', reason: 'tool_use' },
    { type: 'end' },
  ]
  writeInto(join(folder, 'response.json'), jsonLines(events))
}

/** One agent that edits a file in every step. The last step's `stderr.log` holds `stderrMb` megabytes. */
export function writeAgent(folder: string, steps: number, stderrMb = 0): void {
  const commits = writeRepository(folder, steps)
  const stepFolder = (step: number): string => join(folder, 'steps', AGENT, numbered(step))
  for (let step = 1; step <= steps; step++) writeStep(stepFolder(step), step, commits[step - 1])
  const megabyte = `${'warning: the adapter is retrying a connection'.padEnd(99, '.')}\n`.repeat(10_000)
  for (let written = 0; written < stderrMb; written++) appendFileSync(join(stepFolder(steps), 'stderr.log'), megabyte)
  if (stderrMb > 0) appendFileSync(join(stepFolder(steps), 'stderr.log'), 'The last line of the log.\n')
}
