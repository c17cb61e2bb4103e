// Remembers the targets of a session's running calls. Every snapshot up to a call's end records them, so that its changes
// show even if other calls run meanwhile, or if it has no hook after it.
import fs from 'node:fs'
import { join } from 'node:path'
import { lstatOf, sha256 } from '../../io/files.ts'
import { writeAtomically } from '../../vault/disk.ts'
import type { RecordingEntry } from '../recordings.ts'
import { namesOf } from '../scan/survey.ts'

/** The files of a session that was killed are removed after this long. */
const ABANDONED_MS = 86_400_000

export class RunningCalls {
  readonly #folder: string
  readonly #event: RecordingEntry['event']
  readonly #session: string
  readonly #call: string

  /** `folder` holds one file for each running call that has targets. */
  constructor(folder: string, { event, source, session, call = '' }: Omit<RecordingEntry, 'time'>) {
    this.#folder = folder
    this.#event = event
    this.#session = sha256(`${source} ${session}`).slice(0, 20)
    this.#call = this.#session + sha256(call).slice(0, 20)
  }

  start(paths: readonly string[]): void {
    if (paths.length > 0) writeAtomically(join(this.#folder, this.#call), paths.join('\0'), false)
  }

  /** The targets of all the session's calls. Those of a call that ends with this snapshot are then forgotten. */
  take(): string[] {
    const endsTurn = this.#event === 'prompt' || this.#event === 'stop'
    return (namesOf(this.#folder) ?? []).flatMap((name) => {
      const file = join(this.#folder, name)
      const isOwn = name.startsWith(this.#session)
      const paths = isOwn ? pathsIn(file) : []
      const hasEnded = isOwn
        ? endsTurn || (this.#event === 'after' && name === this.#call)
        : endsTurn && Date.now() - (lstatOf(file)?.mtimeMs ?? 0) > ABANDONED_MS
      if (hasEnded) fs.rmSync(file, { force: true })
      return paths
    })
  }
}

function pathsIn(file: string): string[] {
  try {
    return fs.readFileSync(file, 'utf8').split('\0').filter(Boolean)
  } catch {
    // The call's own hook has just removed it.
    return []
  }
}
