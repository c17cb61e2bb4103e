// What the recorder must know of a tool that has hooks or plugins.
import type { Host } from '../../io/host.ts'
import type { Json } from '../../storage/shape.ts'
import type { RecordingEntry } from '../recordings.ts'

export interface HookEvent extends Pick<RecordingEntry, 'event' | 'session' | 'call'> {
  /** The folder that the session was started in. */
  project: string
  /** The one that it works in now, where that can differ. */
  cwd?: string
}

/** A change to one file of the tool's. Each function takes its text, or null for no file, and gives the same. */
export interface Installation {
  path: string
  /** Throws a `Refusal` for a file that it cannot parse. */
  add(text: string | null): string
  remove(text: string): string | null
  /** What the user must still do in the tool, or know. */
  notes?(text: string): string[]
}

export interface Tool {
  source: string
  /** The folders that hold its settings, credentials and histories. If the first exists, the tool is taken to be in use. */
  homes(host: Host): string[]
  /** What its hook's input means. Null where there is nothing to record. */
  eventOf(input: Json, host: Host): HookEvent | null
  /** Loaded late, since a hook has no time for it. `launcher` is the program that a hook runs, with the source's name. */
  installation(host: Host, launcher: string): Promise<Installation>
}
