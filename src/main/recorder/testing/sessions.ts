import fs from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { bashCall, editCall, readCall, writeCall } from '../../codecs/claude-code/testing/file-calls.ts'
import {
  checkpoint,
  linesOf,
  prompt,
  put,
  reply,
  SESSION,
  sessionOf,
  toolCall,
} from '../../codecs/claude-code/testing/transcripts.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { runInShell } from '../../testing/system.ts'
import { Recorder } from '../recorder.ts'
import { targetsOfCall } from '../targets/of-call.ts'

const REFUSAL = { output: "The user doesn't want to proceed with this tool use.", isError: true }

/**
 * The steps of a session or a subagent. In their options, `waiting` runs between a call's `before` hook and its work,
 * as while it waits for permission, and `during` between its work and its `after` hook.
 */
function agentIn(project, id, subagents, fields = {}) {
  const { root, onDisk, byHand } = project
  const records = []
  const hook = (event, call, command) => project.record({ event, call, source: 'claude-code', root }, command)

  /** Like Claude Code, backs a file up before the session's first edit of it, and again at each later prompt. */
  const tracked = new Set()
  let lastPrompt = null

  function backUp(name) {
    if (onDisk(name) === null) return null
    const backup = `${records.length}-${name.replace(/\W/g, '')}@v1`
    project.backups[backup] = onDisk(name)
    return backup
  }

  function track(node, name) {
    if (!project.backups || !lastPrompt || tracked.has(name)) return
    tracked.add(name)
    const ids = { messageId: node, snapshotMessageId: lastPrompt }
    records.push({ type: 'file-history-delta', ...ids, trackingPath: name, backup: { backupFileName: backUp(name) } })
  }

  async function note(record) {
    await setTimeout(2)
    records.push({ ...record, ...fields, timestamp: new Date().toISOString() })
    await setTimeout(2)
  }

  /** `work` does what the call does, and may return the call's two records with another result. */
  async function call(node, planned, work, { hooks = ['before', 'after'], waiting, during } = {}) {
    await note(planned[0])
    if (hooks.includes('before')) await hook('before', `use-${node}`, planned[0].message.content[0].input.command)
    await waiting?.()
    const [, result] = (await work()) ?? planned
    await during?.()
    if (hooks.includes('after')) await hook('after', `use-${node}`)
    await note(result)
  }

  async function startSubagent(node, requestShape) {
    const agentId = `a${String(subagents.length).padStart(16, '0')}`
    const child = agentIn(project, agentId, subagents, { isSidechain: true, agentId })
    subagents.push({ ...child, meta: { agentType: 'general-purpose', toolUseId: `use-${node}`, requestShape } })
    await child.note(prompt(`${node}-task`, node))
    return child
  }

  const agent = {
    id,
    records,
    hook,
    note,
    async prompt(node, words = node) {
      await note(prompt(node, words))
      lastPrompt = node
      if (project.backups)
        records.push(checkpoint(node, Object.fromEntries([...tracked].map((name) => [name, backUp(name)]))))
      await hook('prompt')
    },
    async say(node) {
      await note(reply(node, 'Done.', { stop_reason: 'end_turn' }))
      if (!fields.isSidechain) await hook('stop')
    },
    /** `runs` is what really runs, and `detail` the call's `toolUseResult`. */
    bash(node, command, { runs = command, detail, recordsOutput = false, ...options } = {}) {
      function work() {
        const output = byHand(runs).toString()
        return recordsOutput ? bashCall(node, command, { output, detail }) : undefined
      }
      return call(node, bashCall(node, command, { output: '', detail }), work, options)
    },
    edit(node, name, old, text, options) {
      const path = join(root, name)
      function work() {
        track(node, name)
        const before = onDisk(name)
        put(path, before.replace(old, text))
        return editCall(node, path, before, old, text, options?.isLarge)
      }
      return call(node, editCall(node, path, old, old, text), work, options)
    },
    write(node, name, content, options) {
      const path = join(root, name)
      function work() {
        track(node, name)
        const before = onDisk(name) ?? undefined
        put(path, content)
        return writeCall(node, path, before, content)
      }
      return call(node, writeCall(node, path, undefined, content), work, options)
    },
    read(node, name, options) {
      const work = () => readCall(node, join(root, name), onDisk(name))
      return call(node, work(), work, { ...options, hooks: [] })
    },
    refused(node, command, options) {
      return call(node, bashCall(node, command, REFUSAL), () => undefined, { ...options, hooks: ['before'] })
    },
    /** The call returns at once. The test does the command's work, and then calls `reportEnd`. */
    inBackground(node, command) {
      const input = { command, run_in_background: true }
      return call(node, toolCall(node, 'Bash', input, { detail: { backgroundTaskId: node } }), () => undefined)
    },
    reportEnd(node) {
      const text = `<task-notification>\n<tool-use-id>use-${node}</tool-use-id>\n</task-notification>`
      return note(prompt(`${node}-end`, text, { origin: { kind: 'task-notification' } }))
    },
    /** A command that the user types after `!`. */
    async typed(node, command) {
      byHand(command)
      await note(prompt(node, `<bash-input>${command}</bash-input>`))
      await note(prompt(`${node}-output`, '<bash-stdout></bash-stdout><bash-stderr></bash-stderr>'))
    },
    /** Returns the subagent. With `task`, the call waits for it. Otherwise the subagent is in the background. */
    async subagent(node, task) {
      const input = { description: node, prompt: node }
      let child = null
      async function work() {
        child = await startSubagent(node, task ? 'foreground' : 'background')
        await task?.(child)
        const status = task ? { status: 'completed' } : { isAsync: true, status: 'async_launched' }
        return toolCall(node, 'Agent', input, { detail: { ...status, agentId: child.id } })
      }
      await call(node, toolCall(node, 'Agent', input), work, { hooks: [] })
      return child
    },
  }
  return agent
}

/**
 * `folder` has the layout that `isolatedEnv` creates. Without `isRecorded`, no hook runs. Without `savesTargets`, hooks
 * take snapshots only, as when they are not told the command.
 */
export function recordedSession(
  files,
  { folder = scratchFolder(), id = SESSION, isRecorded = true, hasBackups = false, savesTargets = true } = {},
) {
  const root = join(folder, 'project')
  const state = join(folder, 'state')
  const host = { home: join(folder, 'home'), env: {}, platform: 'linux' }
  fs.mkdirSync(root, { recursive: true })
  for (const [name, content] of Object.entries(files)) put(join(root, name), content)
  const recorder = new Recorder(host, state)
  const project = {
    root,
    backups: hasBackups ? {} : undefined,
    async record(entry, command) {
      if (!isRecorded) return undefined
      if (!savesTargets) return recorder.record({ ...entry, session: id }, Infinity)
      const targets = await targetsOfCall({ tool_name: 'Bash', tool_input: { command } }, root, host)
      return recorder.recordWithTargets({ ...entry, session: id }, Infinity, targets)
    },
    byHand: (command) => runInShell(command, root),
    onDisk: (name) => (fs.existsSync(join(root, name)) ? fs.readFileSync(join(root, name), 'utf8') : null),
  }
  const subagents = []
  const agent = agentIn(project, id, subagents)
  return {
    ...project,
    ...agent,
    folder,
    state,
    host,
    recorder,
    /** Another session in the same project. */
    another: (otherId = SESSION.replace(/^1+/, '99999999')) => recordedSession({}, { folder, id: otherId, isRecorded }),
    /** Writes the session, under another id for a fork. */
    finish(as = id) {
      const { path } = sessionOf(agent.records, {
        cwd: root,
        id: as,
        backups: project.backups,
        home: join(host.home, '.claude'),
      })
      for (const child of subagents) {
        const stem = join(path.replace(/\.jsonl$/, ''), 'subagents', `agent-${child.id}`)
        put(`${stem}.meta.json`, JSON.stringify(child.meta))
        fs.utimesSync(put(`${stem}.jsonl`, linesOf(child.records, root).join('')), 1e9, 1e9)
      }
      fs.utimesSync(path, 1e9, 1e9)
      return path
    },
  }
}
