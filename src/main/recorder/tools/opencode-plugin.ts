// OpenCode loads every script in its `plugins` folder, so its settings stay as they are. One script serves all releases.
import { Refusal } from '../../../shared/errors.ts'
import { LAUNCHER_NAME } from '../launcher.ts'
import type { Installation } from './tool.ts'

/** A subagent's own calls have hooks. A tool that is not known here may write. */
const CANNOT_WRITE =
  'read glob grep list lsp codesearch webfetch websearch todowrite todoread question skill invalid task subagent'

const sourceOf = (
  launcher: string,
): string => String.raw`// Written by "backtrail record on", and removed by "backtrail record off". It prints nothing and never fails.
import { spawn } from 'node:child_process'

const LAUNCHER = ${JSON.stringify(launcher)}
const CANNOT_WRITE = '${CANNOT_WRITE}'.split(' ')

function recorderFor(project) {
  const [openCalls, pending] = [new Map(), new Set()]
  function tell(event, session, call) {
    const told = new Promise((done) => {
      const shell = process.platform === 'win32' ? 'sh' : '/bin/sh'
      const child = spawn(shell, [LAUNCHER, 'opencode'], { stdio: ['pipe', 'ignore', 'ignore'], windowsHide: true })
      setTimeout(done, 5000).unref()
      child.on('error', done).on('exit', done)
      child.stdin.on('error', () => {}).end(JSON.stringify({ event, session, call, project }))
    }).catch(() => {})
    pending.add(told)
    return told.then(() => void pending.delete(told))
  }
  const callsOf = (session) => openCalls.get(session) ?? openCalls.set(session, new Set()).get(session)
  const after = async (session, call) => (openCalls.get(session)?.delete(call) ? tell('after', session, call) : undefined)
  return {
    prompt: (session) => (callsOf(session), tell('prompt', session)),
    async before(tool, session, call) {
      if (CANNOT_WRITE.includes(tool)) return
      callsOf(session).add(call)
      await tell('before', session, call)
    },
    after,
    stop(session) {
      for (const call of openCalls.get(session) ?? []) after(session, call)
      if (openCalls.delete(session)) tell('stop', session)
    },
    finish: async () => void (await Promise.all(pending)),
  }
}

// 1.x. A call that fails has no hook after it, so its part tells.
async function server({ directory }) {
  const { prompt, before, after, stop, finish } = recorderFor(directory)
  return {
    'chat.message': ({ sessionID }) => prompt(sessionID),
    'tool.execute.before': ({ tool, sessionID, callID }) => before(tool, sessionID, callID),
    'tool.execute.after': ({ sessionID, callID }) => after(sessionID, callID),
    async event({ event: { type, properties } }) {
      const part = type === 'message.part.updated' ? properties?.part : undefined
      if (part?.state?.status === 'error') after(part.sessionID, part.callID)
      if (type === 'session.idle') stop(properties?.sessionID)
    },
    dispose: finish,
  }
}

// 2.x.
async function setup({ location, session, tool, event }) {
  const { prompt, before, after, stop, finish } = recorderFor(location.directory)
  await session.hook('prompt', ({ sessionID }) => prompt(sessionID))
  await tool.hook('execute.before', ({ tool: name, sessionID, id }) => before(name, sessionID, id))
  await tool.hook('execute.after', ({ sessionID, id }) => after(sessionID, id))
  const leaving = new AbortController()
  async function follow() {
    for await (const { type, data } of event.subscribe({ signal: leaving.signal }))
      if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) stop(data.sessionID)
  }
  follow().catch(() => {})
  return () => (leaving.abort(), finish())
}

// Early releases call whatever is exported, and 2.x takes only an object.
const isEarly = /\bopencode\/1\.[0-3]\./.test(process.execArgv.join(' '))
export default isEarly ? server : { id: 'backtrail', server, setup }
`

export function pluginAt(path: string, launcher: string): Installation {
  return {
    path,
    add(text) {
      if (text?.trim() && !text.includes(LAUNCHER_NAME))
        throw new Refusal(`${path} is a plugin that Backtrail did not write.`)
      return sourceOf(launcher)
    },
    remove: (text) => (text.includes(LAUNCHER_NAME) ? null : text),
    notes: () => ['With any plugin, OpenCode 1.x starts slowly until it has been online once.'],
  }
}
