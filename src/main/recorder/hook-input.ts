import { createReadStream } from 'node:fs'
import { text } from 'node:stream/consumers'

/**
 * What the agent wrote to the hook. On Windows, Electron's main process replaces `process.stdin` with an empty stream,
 * so the descriptor is read. Elsewhere that could fail on a pipe that does not block.
 */
export function readHookInput(platform: NodeJS.Platform): Promise<string> {
  return text(platform === 'win32' ? createReadStream('', { fd: 0, autoClose: false }) : process.stdin)
}
