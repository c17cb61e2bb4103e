// A thread in code mode, written line by line as Codex 0.177 writes it, beside the real project that it works on.
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { structuredPatch } from 'diff'
import { scratchFolder } from '../../../testing/environment.ts'

let count = 0
const newId = () => `01a2b1a8-${(++count).toString(16).padStart(4, '0')}-7000-8000-${String(count).padStart(12, '0')}`

function put(path, content) {
  fs.mkdirSync(dirname(path), { recursive: true })
  fs.writeFileSync(path, content)
}

function unifiedDiff(before, after) {
  const { hunks } = structuredPatch('', '', before, after, '', '', { context: 1 })
  const head = (hunk) => `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`
  return hunks.map((hunk) => `${[head(hunk), ...hunk.lines].join('\n')}\n`).join('')
}

/** By default the thread's clock starts in 2001, and advances one second per line. */
export function newThread(files = {}, { folder = scratchFolder(), now = () => 1e12 + ++count * 1000, meta } = {}) {
  const id = newId()
  const home = join(folder, '.codex')
  const cwd = join(folder, 'project')
  const at = (name) => join(cwd, name)
  fs.mkdirSync(cwd, { recursive: true })
  for (const [name, content] of Object.entries(files)) put(at(name), content)
  let ordinal = 0
  let turn_id = ''
  let rollout = id

  function write(type, payload) {
    const line = JSON.stringify({ timestamp: new Date(now()), ordinal: ordinal++, type, payload })
    fs.appendFileSync(thread.path, `${line}\n`)
  }
  function begin(more) {
    const name = `rollout-2001-09-09T01-46-40-${id}${rollout === id ? '' : `_${rollout}`}.jsonl`
    thread.path = join(home, 'sessions/2001/09/09', name)
    put(thread.path, '')
    write('session_meta', { id, cwd, originator: 'codex_exec', ...more })
  }
  const item = (fields, times) => write('event_msg', { type: 'item_completed', turn_id, item: fields, ...times })

  /** `act` changes the disk. It receives the id of the script's item, and returns the item's other fields. */
  function script(call_id, input, act, output = 'Script completed\nWall time 0.1 seconds\nOutput:\n') {
    write('response_item', { type: 'custom_tool_call', call_id, name: 'exec', input })
    const done = (fields) => item({ id: `exec-${call_id}`, status: 'completed', ...fields })
    const fields = act?.(`exec-${call_id}`)
    if (fields) done(fields)
    write('response_item', { type: 'custom_tool_call_output', call_id, output })
  }
  const patch = (call, name, act) =>
    script(call, 'await tools.apply_patch(patch)', () => ({ type: 'FileChange', changes: { [at(name)]: act() } }))

  const thread = {
    id,
    home,
    cwd,
    folder,
    path: '',
    write,
    script,
    onDisk: (name) => (fs.existsSync(at(name)) ? fs.readFileSync(at(name), 'utf8') : null),
    byHand: (name, from, to) => put(at(name), thread.onDisk(name).replace(from, to)),
    /** Returns the turn's id. `started` is called at the point where Codex would run its hook. */
    prompt(text, started) {
      turn_id = newId()
      write('event_msg', { type: 'task_started', turn_id })
      started?.(turn_id)
      item({ type: 'UserMessage', content: [{ type: 'text', text }] })
      return turn_id
    },
    answer(text = 'Done.') {
      write('response_item', { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] })
      write('event_msg', { type: 'task_complete', turn_id })
    },
    run: (call, cmd, act, exit_code = 0) =>
      script(call, `await tools.exec_command(${JSON.stringify({ cmd })})`, (itemId) => {
        act?.(itemId)
        const status = exit_code === 0 ? 'completed' : 'failed'
        return { type: 'CommandExecution', command: ['bash', '-lc', cmd], aggregated_output: '', exit_code, status }
      }),
    add: (call, name, content) =>
      patch(call, name, () => {
        put(at(name), content)
        return { type: 'add', content }
      }),
    edit: (call, name, from, to) =>
      patch(call, name, () => {
        const before = thread.onDisk(name)
        thread.byHand(name, from, to)
        return { type: 'update', unified_diff: unifiedDiff(before, thread.onDisk(name)) }
      }),
    remove: (call, name) =>
      patch(call, name, () => {
        const content = thread.onDisk(name)
        fs.rmSync(at(name))
        return { type: 'delete', content }
      }),
    /** Returns the current end of the thread, for a revert or a fork to continue from. */
    cut: () => ({ thread_id: rollout, end_byte_offset: fs.statSync(thread.path).size, end_ordinal_exclusive: ordinal }),
    revert(history_base) {
      rollout = newId()
      ordinal = history_base.end_ordinal_exclusive
      begin({ history_base })
    },
    fork: (history_base) => newThread({}, { folder, now, meta: { forked_from_id: id, history_base } }),
  }
  begin(meta)
  return thread
}
