// A JSON-RPC client for a program that serves on its standard input and output.
import { setTimeout } from 'node:timers/promises'
import { codeOf, Refusal } from '../../shared/errors.ts'
import { onPathOnly, programEnvironment, startProgram, stopProcessTree } from './programs.ts'

const DEADLINE_MS = 60_000
/** A server gets this long to save its work and exit after its input is closed. */
const EXIT_MS = 3000
const STDERR_KEPT = 500

/** `lines`: one message a line. `headers`: each message follows a `Content-Length` header. */
export type Framing = 'lines' | 'headers'

export interface JsonRpc {
  /** Throws a `Refusal` if the server answers with an error, exits or takes too long. */
  request(method: string, params: object): Promise<unknown>
  notify(method: string): void
}

interface Message {
  id?: unknown
  method?: unknown
  result?: unknown
  error?: { message?: unknown }
}

/** Where the first message lies in `bytes`, or null while it is incomplete. */
function firstFrame(bytes: Buffer, framing: Framing): { start: number; end: number } | null {
  const separator = framing === 'lines' ? '\n' : '\r\n\r\n'
  const at = bytes.indexOf(separator)
  if (at < 0) return null
  const after = at + separator.length
  if (framing === 'lines') return { start: 0, end: after }
  const end = after + Number(/content-length: *(\d+)/i.exec(bytes.toString('latin1', 0, at))?.[1] ?? 0)
  return end <= bytes.length ? { start: after, end } : null
}

/** A server can also print text that is no message, such as a notice of an update. */
function messageIn(text: string): Message {
  try {
    return Object(JSON.parse(text))
  } catch {
    return {}
  }
}

/** The program is never taken from `cwd`, which holds a project's files. */
export async function withJsonRpc<T>(
  argv: readonly string[],
  { cwd, env, framing }: { cwd: string; env: NodeJS.ProcessEnv; framing: Framing },
  use: (server: JsonRpc) => Promise<T>,
): Promise<T> {
  const [program = '', ...args] = argv
  const name = `\`${argv.join(' ')}\``
  const file = onPathOnly(program, env, process.platform)
  if (file === null) throw new Refusal(`${program} was not found.`)
  const options = { cwd, env: programEnvironment(env), detached: process.platform !== 'win32', windowsHide: true }
  const child = startProgram(file, args, options)
  const waiting = new Map<unknown, (message: Message) => void>()
  let unread = Buffer.alloc(0)
  let stderr = ''
  child.stdin.on('error', () => undefined)
  child.stderr.on('data', (chunk) => {
    stderr = (stderr + chunk).slice(-STDERR_KEPT)
  })
  child.stdout.on('data', (chunk: Buffer) => {
    unread = Buffer.concat([unread, chunk])
    for (let frame = firstFrame(unread, framing); frame; frame = firstFrame(unread, framing)) {
      const message = messageIn(unread.toString('utf8', frame.start, frame.end))
      unread = unread.subarray(frame.end)
      if (message.method === undefined) waiting.get(message.id)?.(message)
    }
  })
  const ended = new Promise<string>((resolve) => {
    child.on('error', (error) =>
      resolve(codeOf(error) === 'ENOENT' ? `${program} was not found.` : `${error.message}.`),
    )
    child.on('close', () => resolve(`${name} exited. ${stderr.trim()}`.trim()))
  })

  function send(message: object): void {
    const text = JSON.stringify({ jsonrpc: '2.0', ...message })
    child.stdin.write(framing === 'lines' ? `${text}\n` : `Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`)
  }

  async function request(method: string, params: object): Promise<unknown> {
    const id = waiting.size + 1
    const answered = new Promise<Message>((resolve) => waiting.set(id, resolve))
    send({ id, method, params })
    const answer = await Promise.race([
      answered,
      ended,
      setTimeout(DEADLINE_MS, `${name} did not answer.`, { ref: false }),
    ])
    if (typeof answer === 'string') throw new Refusal(answer)
    if (answer.error) throw new Refusal(`${name} answered: ${answer.error.message}`)
    return answer.result
  }

  try {
    return await use({ request, notify: (method) => send({ method }) })
  } finally {
    child.stdin.end()
    await Promise.race([ended, setTimeout(EXIT_MS, '', { ref: false })])
    stopProcessTree(child)
  }
}
