// Windows on one display share its clipboard and keyboard focus, so on Linux each Playwright worker has its own.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'

const SCREEN = '--server-args=-screen 0 2048x1280x24'
/** `cat` keeps the display open until its input closes, which also happens if the worker is killed. */
const REPORT_AND_WAIT = 'echo "$DISPLAY"; echo "$XAUTHORITY"; exec cat'

/** Starts Xvfb, and makes it the display of the programs that this process starts. Returns what stops it. */
export async function startOwnDisplay(workerIndex) {
  // Each worker looks for a free number in a range of its own, so that two cannot pick the same one.
  const number = [`--server-num=${200 + 50 * workerIndex}`, '--auto-servernum']
  const xvfb = spawn('xvfb-run', [...number, SCREEN, 'sh', '-c', REPORT_AND_WAIT], { stdio: ['pipe', 'pipe', 2] })
  const ended = once(xvfb, 'exit')
  const reported = []
  for await (const line of createInterface(xvfb.stdout)) if (reported.push(line) === 2) break
  if (reported.length < 2) throw new Error(`xvfb-run ended with status ${(await ended)[0]}.`)
  const [DISPLAY, XAUTHORITY] = reported
  Object.assign(process.env, { DISPLAY, XAUTHORITY })
  return async () => {
    xvfb.stdin.end()
    await ended
  }
}
