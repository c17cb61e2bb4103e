import { onTestFinished } from 'vitest'
import { Engine } from '../engine/engine.ts'
import { hostIn, WORKER_FILE } from '../library/testing/libraries.ts'
import { scratchFolder } from './environment.ts'

/** For a user with an empty home. It closes when the test ends. */
export function newEngine(host = hostIn(), workerFile = WORKER_FILE, home = scratchFolder()) {
  const engine = new Engine({ host, home, workerFile }, () => undefined)
  onTestFinished(() => engine.close())
  return engine
}
