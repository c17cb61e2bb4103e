import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'

/** Starts child.ts in a role, under the command `wrapper` if there is one. */
export function startChild(args, wrapper = []) {
  const [command, ...rest] = [...wrapper, process.execPath, join(import.meta.dirname, 'child.ts'), ...args.map(String)]
  const child = spawn(command, rest)
  let errors = ''
  child.stderr.on('data', (chunk) => {
    errors += chunk
  })
  const ended = Promise.all([once(child, 'exit'), text(child.stdout)]).then(([[status, signal], output]) => {
    if (status) throw new Error(errors)
    return signal ?? JSON.parse(output)
  })
  return { child, ended }
}
