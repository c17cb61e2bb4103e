import { spawn } from 'node:child_process'
import { once } from 'node:events'

/** Runs `use` while another process holds a `flock` on `path`. Linux only. */
export async function whileLocked(path, use) {
  const holder = spawn('flock', [path, 'sh', '-c', 'echo held; cat'])
  await once(holder.stdout, 'data')
  try {
    return await use()
  } finally {
    holder.stdin.end()
    await once(holder, 'exit')
  }
}
