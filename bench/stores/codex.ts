// One Codex thread in code mode, with the records and fields that 0.177 writes. Sizes follow from counters alone.
import { pbkdf2Sync } from 'node:crypto'
import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { jsonLines, writeInto } from './generated.ts'

export const FIRST_PROMPT = 'Task 1:'
export const LAST_ANSWER = 'Every task is done.'

const PROJECT = '/home/dev/long'
const MODEL = 'gpt-6.2-sol'
const STEPS_PER_TURN = 20
const TURNS_PER_IMAGE = 10
const TURNS_PER_COMPACTION = 8

const uuidOf = (count: number): string => `01a2b1a8-0000-7000-8000-${count.toString(16).padStart(12, '0')}`
const THREAD = uuidOf(0)
const opaque = (seed: number, bytes: number): string =>
  pbkdf2Sync(String(seed), '', 1, bytes, 'sha512').toString('base64')
const codeOf = (seed: number, lines: number): string =>
  Array.from({ length: lines }, (_, line) => `  const value${line} = await load("item-${seed}-${line}")\n`).join('')

class Thread {
  records: unknown[] = []
  #ordinal = 0
  #turn = ''
  #total = 0

  write(type: string, payload: object, metadata?: object): void {
    const timestamp = new Date(this.#now())
    this.records.push({ timestamp, ordinal: this.#ordinal++, type, payload, metadata })
  }

  turn(number: number, answer: string): void {
    const text = `Task ${number}: tidy the loaders`
    const turn_id = uuidOf(this.#ordinal)
    this.#turn = turn_id
    this.write('event_msg', { type: 'task_started', turn_id, root_turn_id: turn_id, model_context_window: 475_000 })
    this.write('turn_context', { turn_id, cwd: PROJECT, approval_policy: 'never', model: MODEL, summary: 'none' })
    const images = number % TURNS_PER_IMAGE === 0 ? [`data:image/png;base64,${opaque(number, 200_000)}`] : []
    const content = [...images.map((image_url) => ({ type: 'input_image', image_url })), { type: 'input_text', text }]
    this.#response({ type: 'message', role: 'user', content })
    this.#item({ type: 'UserMessage', content: [{ type: 'text', text }] })
    for (let step = 0; step < STEPS_PER_TURN; step++) this.#step(number * STEPS_PER_TURN + step)
    if (number % TURNS_PER_COMPACTION === 0)
      this.write('compacted', {
        message: `Up to task ${number}.`,
        replacement_history: [{ text: codeOf(number, 1500) }],
      })
    this.#item({ type: 'AgentMessage', content: [{ type: 'Text', text: answer }], phase: 'final_answer' })
    this.#response({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text: answer }] })
    this.#spend(() => undefined)
    this.write('event_msg', { type: 'task_complete', turn_id, last_agent_message: answer })
  }

  #now(): number {
    return Date.UTC(2026, 0, 1) + this.#ordinal * 700
  }

  #response(item: object): void {
    const passed = { internal_chat_message_metadata_passthrough: { turn_id: this.#turn } }
    const metadata = {
      history_sequence: this.#ordinal,
      sampled_through_sequence: this.#ordinal,
      client_authored: false,
    }
    this.write('response_item', { id: `item_${uuidOf(this.#ordinal)}`, ...item, ...passed }, metadata)
  }

  #item(fields: object): void {
    const item = { id: `exec-${uuidOf(this.#ordinal)}`, ...fields }
    const now = this.#now()
    const times = { started_at_ms: now, completed_at_ms: now }
    this.write('event_msg', { type: 'item_completed', thread_id: THREAD, turn_id: this.#turn, item, ...times })
  }

  /** A call's tokens are written before what it sets going, and again after. */
  #spend(meanwhile: () => void): void {
    const usageOf = (input: number): object => ({
      input_tokens: input,
      cached_input_tokens: input - 900,
      cache_write_input_tokens: 0,
      output_tokens: 180,
      reasoning_output_tokens: 60,
      total_tokens: input + 180,
    })
    const input = 9000 + ((this.#ordinal * 131) % 200_000)
    this.#total += input
    const usage = usageOf(input)
    const total = usageOf(this.#total)
    const ids = {
      thread_id: THREAD,
      turn_id: this.#turn,
      session_id: THREAD,
      response_id: `resp_${uuidOf(this.#ordinal)}`,
    }
    this.write('token_usage_record', {
      ...ids,
      model: MODEL,
      usage,
      turn_token_usage: total,
      thread_token_usage: total,
    })
    meanwhile()
    this.write('event_msg', { type: 'token_count', info: { total_token_usage: total, last_token_usage: usage } })
  }

  #step(count: number): void {
    const call_id = `call_${opaque(count, 18)}`
    const file = `src/loader${count % 300}.js`
    const thought = `Look at loader ${count}.`
    const isPatch = count % 4 === 3
    const cmd = `sed -n 1,200p ${file}`
    const output = isPatch ? '{}' : codeOf(count, 5 + ((count * 37) % 200))
    const lines = `-${codeOf(count, 1)}${codeOf(count + 1, 8).replace(/^(?=.)/gm, '+')}`
    const input = isPatch
      ? `await tools.apply_patch(${JSON.stringify(`*** Begin Patch\n*** Update File: ${file}\n@@\n${lines}*** End Patch`)})`
      : `text((await tools.exec_command({cmd: "${cmd}"})).output)`
    const changes = { [`${PROJECT}/${file}`]: { type: 'update', unified_diff: `@@ -9,3 +9,10 @@\n {\n${lines} }\n` } }
    const ran = {
      command: ['/bin/bash', '-lc', cmd],
      cwd: `file://${PROJECT}`,
      aggregated_output: output,
      exit_code: 0,
    }
    this.#item({ type: 'Reasoning', summary_text: [thought] })
    this.#response({
      type: 'reasoning',
      summary: [{ type: 'summary_text', text: thought }],
      encrypted_content: opaque(count, 900),
    })
    this.#response({ type: 'custom_tool_call', status: 'completed', call_id, name: 'exec', input })
    this.#spend(() => {
      this.#item({
        ...(isPatch ? { type: 'FileChange', changes } : { type: 'CommandExecution', ...ran }),
        status: 'completed',
      })
      const texts = ['Script completed\nWall time 0.2 seconds\nOutput:\n', output]
      this.#response({
        type: 'custom_tool_call_output',
        call_id,
        output: texts.map((text) => ({ type: 'input_text', text })),
      })
    })
  }
}

export function writeLongThread(folder: string, bytes: number): void {
  const path = join(folder, 'sessions/2026/01/01', `rollout-2026-01-01T00-00-00-${THREAD}.jsonl`)
  const thread = new Thread()
  const base_instructions = { text: codeOf(0, 550) }
  thread.write('session_meta', { id: THREAD, cwd: PROJECT, originator: 'codex_exec', base_instructions })
  writeInto(path, '')
  for (let [turn, written, isLast] = [1, 0, false]; !isLast; turn++) {
    isLast = written >= bytes
    thread.turn(turn, isLast ? LAST_ANSWER : `Task ${turn} is done.`)
    const text = jsonLines(thread.records.splice(0))
    appendFileSync(path, text)
    written += text.length
  }
}
