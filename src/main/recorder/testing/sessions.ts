// A Claude Code session that really changes a project, with the recorder's hooks around its calls.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { bashCall } from '../../codecs/claude-code/testing/file-calls.ts'
import { prompt, put, reply, SESSION, sessionOf } from '../../codecs/claude-code/testing/transcripts.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { Recorder } from '../recorder.ts'
import { targetsOfCall } from '../targets/of-call.ts'

/** `folder` has the layout that `isolatedEnv` creates. */
export function recordedSession(files, { folder = scratchFolder(), id = SESSION } = {}) {
  const root = join(folder, 'project')
  const state = join(folder, 'state')
  const host = { home: join(folder, 'home'), env: {}, platform: 'linux' }
  fs.mkdirSync(root, { recursive: true })
  for (const [name, content] of Object.entries(files)) put(join(root, name), content)
  const recorder = new Recorder(host, state)
  const records = []
  const note = async (record) => {
    await setTimeout(2)
    records.push({ ...record, timestamp: new Date().toISOString() })
    await setTimeout(2)
  }
  const hook = async (event, call, command) => {
    const targets = await targetsOfCall({ tool_name: 'Bash', tool_input: { command } }, root, host)
    return recorder.recordWithTargets({ event, call, source: 'claude-code', session: id, root }, Infinity, targets)
  }
  const shell = (command) => execFileSync('sh', ['-c', command], { cwd: root })
  return {
    root,
    state,
    host,
    recorder,
    hook,
    byHand: shell,
    onDisk: (name) => (fs.existsSync(join(root, name)) ? fs.readFileSync(join(root, name), 'utf8') : null),
    async prompt(node, words = node) {
      await note(prompt(node, words))
      await hook('prompt')
    },
    /** `hooks` lists the hooks that run. `during` runs between the command and its `after` hook. */
    async bash(node, command, { hooks = ['before', 'after'], during } = {}) {
      const [call, result] = bashCall(node, command)
      await note(call)
      if (hooks.includes('before')) await hook('before', `use-${node}`, command)
      shell(command)
      await during?.()
      if (hooks.includes('after')) await hook('after', `use-${node}`)
      await note(result)
    },
    async say(node) {
      await note(reply(node, 'Done.', { stop_reason: 'end_turn' }))
      await hook('stop')
    },
    /** Writes the session, under another id for a fork. */
    finish(as = id) {
      const { path } = sessionOf(records, { cwd: root, id: as, home: join(host.home, '.claude') })
      fs.utimesSync(path, 1e9, 1e9)
      return path
    },
  }
}
