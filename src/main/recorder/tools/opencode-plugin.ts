// OpenCode loads every script in its `plugins` folder, so its settings stay as they are. One script serves all releases.
import { spawnCode } from './hook-commands.ts'
import { HEADING } from './own-script.ts'
import { WAIT_SECONDS } from './tool.ts'

/**
 * `task` and `subagent` are listed because a subagent's calls trigger their own hooks. Any tool not listed here may
 * write.
 */
const CANNOT_WRITE =
  'read glob grep list lsp codesearch webfetch websearch todowrite todoread question skill invalid task subagent'

/** The plugin runs in OpenCode's own process, where a hook that throws would fail the tool call. */
export const pluginFor = (platform: NodeJS.Platform, launcher: string): string => String.raw`${HEADING}
import { spawn } from 'node:child_process'

const LAUNCHER = ${JSON.stringify(launcher)}
const CANNOT_WRITE = '${CANNOT_WRITE}'.split(' ')

function recorderFor(project) {
  const [sessions, pending] = [new Map(), new Set()]
  function tell(event, session, call, more, earlier) {
    const start = () => new Promise((done) => {
      // Detached, since "opencode run" ends as its last hook begins.
      const options = { stdio: ['pipe', 'ignore', 'ignore'], detached: process.platform !== 'win32', windowsHide: true }
      const child = ${spawnCode(platform, launcher, 'opencode', 'options')}
      setTimeout(done, ${WAIT_SECONDS * 1000}).unref()
      child.on('error', done).on('exit', done)
      child.stdin.on('error', () => {}).end(JSON.stringify({ event, session, call, project, ...more }))
    }).catch(() => {})
    const told = earlier ? earlier.then(start) : start()
    pending.add(told)
    return told.then(() => void pending.delete(told))
  }
  const stateOf = (session) => sessions.get(session) ?? sessions.set(session, { calls: new Set(), requests: new Set() }).get(session)
  async function prompt(session) {
    stateOf(session)
    await tell('prompt', session)
  }
  // Calls that run together share one snapshot: a second could catch the first call's writes. A later call gets
  // its own only if it names a path that the shared one lacks.
  async function before(tool, session, call, input) {
    if (CANNOT_WRITE.includes(tool)) return
    const state = stateOf(session)
    const sharesSnapshot = state.calls.size > 0
    const told = tell('before', session, call, { tool_name: tool, tool_input: input, sharesSnapshot })
    if (!sharesSnapshot) state.ready = told
    state.calls.add(call)
    await Promise.all([state.ready, told])
  }
  async function after(session, call) {
    if (sessions.get(session)?.calls.delete(call)) await tell('after', session, call)
  }
  function stop(session) {
    for (const call of sessions.get(session)?.calls ?? []) after(session, call)
    const queue = sessions.get(session)?.queue
    if (sessions.delete(session)) tell('stop', session, undefined, undefined, queue)
  }
  // A session waits for as long as one of its requests has no answer. Nothing awaits these hooks, so they are queued.
  function request(type, { sessionID, id, requestID } = {}) {
    const [, kind, step] = /^(permission|question)\.(?:v2\.)?(asked|replied|rejected)$/.exec(type) ?? []
    const state = kind && sessions.get(sessionID)
    if (!state) return
    if (step === 'asked') state.requests.add(id)
    else state.requests.delete(requestID)
    if (step !== 'asked' && state.requests.size > 0) return
    const more = { isApproval: kind === 'permission' }
    state.queue = tell(step === 'asked' ? 'asked' : 'answered', sessionID, undefined, more, state.queue)
  }
  async function finish() {
    for (const session of sessions.keys()) stop(session)
    await Promise.all(pending)
  }
  return { prompt, before, after, stop, request, finish }
}

// 1.x. A call that fails has no hook after it, so its part tells.
async function server({ directory }) {
  const { prompt, before, after, stop, request, finish } = recorderFor(directory)
  return {
    'chat.message': ({ sessionID }) => prompt(sessionID),
    'tool.execute.before': ({ tool, sessionID, callID }, output) => before(tool, sessionID, callID, output?.args),
    'tool.execute.after': ({ sessionID, callID }) => after(sessionID, callID),
    async event({ event: { type, properties } }) {
      const part = type === 'message.part.updated' ? properties?.part : undefined
      if (part?.state?.status === 'error') after(part.sessionID, part.callID)
      if (type === 'session.idle') stop(properties?.sessionID)
      request(type, properties)
    },
    dispose: finish,
  }
}

// 2.x.
async function setup({ location, session, tool, event }) {
  const { prompt, before, after, stop, request, finish } = recorderFor(location.directory)
  await session.hook('prompt', ({ sessionID }) => prompt(sessionID))
  await tool.hook('execute.before', ({ tool: name, sessionID, id, input }) => before(name, sessionID, id, input))
  await tool.hook('execute.after', ({ sessionID, id }) => after(sessionID, id))
  const leaving = new AbortController()
  async function follow() {
    for await (const { type, data } of event.subscribe({ signal: leaving.signal }))
      if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) stop(data.sessionID)
      else request(type, data)
  }
  follow().catch(() => {})
  return () => (leaving.abort(), finish())
}

// Early releases call whatever is exported, and 2.x takes only an object.
const isEarly = /\bopencode\/1\.[0-3]\./.test(process.execArgv.join(' '))
export default isEarly ? server : { id: 'backtrail', server, setup }
`
