import { expect, test } from 'vitest'
import { scratchFolder } from '../testing/environment.ts'
import { withJsonRpc } from './json-rpc.ts'

/** Answers in two writes, after a request of its own that has the same id. */
const SERVER = String.raw`
const frame = (m, t = JSON.stringify(m)) =>
  process.argv[1] === 'lines' ? 'noise\n' + t + '\n' : 'Content-Length: ' + Buffer.byteLength(t) + '\r\n\r\n' + t
process.stdin.on('data', (chunk) => {
  const { id, method, params } = JSON.parse(String(chunk).slice(String(chunk).indexOf('{')))
  if (method === 'exit') return void (console.error('out of order'), process.exit(1))
  const answer = method === 'echo' ? { id, result: params } : { id, error: { message: 'no such method' } }
  const text = frame({ id, method: 'ask' }) + frame(answer)
  process.stdout.write(text.slice(0, -5), () => setTimeout(() => process.stdout.write(text.slice(-5)), 10))
})`

test.each(['lines', 'headers'])('a server framed by %s answers, fails and exits', async (framing) => {
  const options = { cwd: scratchFolder(), env: process.env, framing }
  await withJsonRpc(
    ['env', 'ELECTRON_RUN_AS_NODE=1', process.execPath, '-e', SERVER, framing],
    options,
    async (server) => {
      expect(await server.request('echo', { text: 'größe' })).toEqual({ text: 'größe' })
      await expect(server.request('other', {})).rejects.toThrow('answered: no such method')
      await expect(server.request('exit', {})).rejects.toThrow('exited. out of order')
    },
  )
})

test('a program that is not installed is named', async () => {
  const options = { cwd: scratchFolder(), env: process.env, framing: 'lines' }
  const asking = withJsonRpc(['no-such-agent'], options, (server) => server.request('echo', {}))
  await expect(asking).rejects.toThrow('no-such-agent was not found.')
})
