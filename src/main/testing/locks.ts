import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { needs } from './system.ts'

/** Runs `use` while another process holds a `flock` on `path`. */
export async function whileLocked(path, use) {
  needs('flock')
  const holder = spawn('flock', [path, 'sh', '-c', 'echo held; cat'])
  await once(holder.stdout, 'data')
  try {
    return await use()
  } finally {
    holder.stdin.end()
    await once(holder, 'exit')
  }
}
