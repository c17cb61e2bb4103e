// OpenCode sessions that really change a project, written to a real database and a real snapshot repository.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { createPatch } from 'diff'
import { oidOf } from '../../../storage/git/object.ts'
import { scratchFolder } from '../../../testing/environment.ts'
import { runInShell } from '../../../testing/system.ts'
import { put } from '../../claude-code/testing/transcripts.ts'
import { gitdirInCopies } from '../files/repositories.ts'
import { tides } from './database.ts'

/** The project's calls. Each returns a function that does the call's work and returns its part of the message. */
function callsIn(root) {
  const textOf = (name) => fs.readFileSync(join(root, name), 'utf8')
  const part = (tool, input, metadata, output = '') => ({
    type: 'tool',
    tool,
    state: { status: 'completed', input, metadata, output },
  })
  function replace(name, from, to) {
    const before = textOf(name)
    put(join(root, name), before.replace(from, to))
    return createPatch(name, before, textOf(name))
  }
  return {
    bash: (command) => () => {
      runInShell(command, root)
      return part('bash', { command }, { exit: 0 })
    },
    read: (name) => () => {
      const lines = textOf(name).trimEnd().split('\n')
      const body = lines.map((line, index) => `${index + 1}: ${line}`).join('\n')
      const end = `(End of file - total ${lines.length} lines)`
      const output = `<path>${name}</path>\n<type>file</type>\n<content>\n${body}\n\n${end}\n</content>`
      return part('read', { filePath: name }, {}, output)
    },
    write: (name, content) => () => {
      const exists = fs.existsSync(join(root, name))
      put(join(root, name), content)
      return part('write', { filePath: name, content }, { exists })
    },
    edit: (name, oldString, newString) => () =>
      part('edit', { filePath: name, oldString, newString }, { diff: replace(name, oldString, newString) }),
    remove: (name) => () => {
      fs.rmSync(join(root, name))
      return part('apply_patch', { patchText: `*** Begin Patch\n*** Delete File: ${name}\n*** End Patch` }, {})
    },
    /** `from` and `to` are whole lines. */
    editAndMove: (name, from, to, newName) => () => {
      const patch = replace(name, from, to)
      fs.renameSync(join(root, name), join(root, newName))
      const section = `*** Update File: ${name}\n*** Move to: ${newName}\n@@\n-${from}\n+${to}`
      return part('apply_patch', { patchText: `*** Begin Patch\n${section}\n*** End Patch` }, { files: [{ patch }] })
    },
    task:
      (sessionId, status = 'completed') =>
      () => ({
        type: 'tool',
        tool: 'task',
        state: { status, input: { description: 'Help' }, metadata: { sessionId } },
      }),
  }
}

export function openCodeProject(files, { hasSnapshots = true } = {}) {
  const { root: home, path, database } = tides()
  const root = join(scratchFolder(), 'project')
  for (const [name, content] of Object.entries(files)) put(join(root, name), content)
  const gitdir = join(dirname(path), gitdirInCopies(root))
  fs.mkdirSync(gitdir, { recursive: true })
  const git = (...args) =>
    spawnSync('git', ['--git-dir', gitdir, '--work-tree', root, ...args], { cwd: root, encoding: 'utf8' }).stdout.trim()
  git('init')
  database.exec('PRAGMA synchronous = OFF; DELETE FROM part; DELETE FROM message; DELETE FROM session')
  let clock = Date.UTC(2026, 0, 1)

  /** Like OpenCode, this ignores a failure of `git add` and writes the index as it stands. */
  function snapshot() {
    if (!hasSnapshots) return undefined
    git('add', '--all')
    return git('write-tree')
  }

  function insert(table, row) {
    clock += 1000
    const whole = { time_created: clock, time_updated: clock, ...row }
    const columns = Object.keys(whole)
    const sql = `INSERT INTO ${table} (${columns}) VALUES (${columns.map(() => '?')})`
    database.prepare(sql).run(...Object.values(whole))
  }

  function session(id, parent = null) {
    const fixed = { project_id: 'global', slug: id, title: id, version: '1.19.5' }
    insert('session', { id, parent_id: parent, directory: root, ...fixed })
    let promptId = ''

    function addPart(message, data) {
      const row = { id: `prt_${clock}`, message_id: message, session_id: id }
      insert('part', { ...row, data: JSON.stringify({ callID: `call_${clock}`, ...data }) })
    }

    /** Starts a step, and returns the function that runs its calls and finishes it. */
    function begin(node) {
      const created = clock + 1000
      const info = { role: 'assistant', parentID: promptId, modelID: 'm', path: { cwd: root, root } }
      insert('message', { id: node, session_id: id, data: JSON.stringify({ ...info, time: { created } }) })
      addPart(node, { type: 'step-start', snapshot: snapshot() })
      return (...calls) => {
        for (const call of calls) addPart(node, call())
        addPart(node, { type: 'step-finish', snapshot: snapshot() })
        const finish = calls.length > 0 ? 'tool-calls' : 'stop'
        const data = JSON.stringify({ ...info, finish, time: { created, completed: clock } })
        database.prepare('UPDATE message SET data = ?, time_updated = ? WHERE id = ?').run(data, clock, node)
      }
    }

    return {
      begin,
      /** Starts a step whose call has no result yet. */
      leaveRunning(node, call) {
        begin(node)
        addPart(node, call())
      },
      step: (node, ...calls) => begin(node)(...calls),
      prompt(node) {
        promptId = node
        const data = JSON.stringify({ role: 'user', time: { created: clock + 1000 } })
        insert('message', { id: node, session_id: id, data })
        addPart(node, { type: 'text', text: node })
      },
    }
  }

  return {
    home,
    root,
    session,
    database,
    calls: callsIn(root),
    /** Deletes a blob from the snapshot repository, as when it was borrowed from a project that is gone. */
    dropBlob(text) {
      const oid = oidOf({ type: 'blob', content: Buffer.from(text) })
      fs.rmSync(join(gitdir, 'objects', oid.slice(0, 2), oid.slice(2)))
    },
    undoFrom: (id, messageID) =>
      database.prepare('UPDATE session SET revert = ? WHERE id = ?').run(JSON.stringify({ messageID }), id),
    byHand: (command) => runInShell(command, root),
    onDisk: (name) => (fs.existsSync(join(root, name)) ? fs.readFileSync(join(root, name), 'utf8') : null),
  }
}
