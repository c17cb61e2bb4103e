// What the recorder must know of a tool that has hooks or plugins.
import type { Host } from '../../io/host.ts'
import type { Json } from '../../storage/shape.ts'
import type { RecordingEntry } from '../recordings.ts'
import type { StateChange } from '../session-state.ts'
import type { AgentProgram } from './program.ts'

/** How long an agent is set to wait for a hook. Its hooks are told so. Only a heavily loaded machine needs it all. */
export const WAIT_SECONDS = 30

export interface HookEvent extends Pick<RecordingEntry, 'event' | 'session' | 'call'> {
  /** The folder that the session started in. */
  project: string
  /** The session's current working folder, for agents where it can differ from `project`. */
  cwd?: string
  /** Set on a `stop` that comes from the end of the session, not of a turn. */
  endsSession?: true
  /** The call's `tool_name` and `tool_input`, for an agent whose hooks get them under other names. */
  request?: Json
}

/** An edit to one of the agent's files. `add` and `remove` map the file's text to its new text. Null means no file. */
export interface SettingsEdit {
  path: string
  /** Throws a `Refusal` if the text cannot be parsed. */
  add(text: string | null): string
  remove(text: string): string | null
  /** Whether the text has hooks that run this installation's launcher. An earlier release may have written them. */
  runsLauncher(text: string): boolean
}

export interface Installation extends SettingsEdit {
  /** What the user must still do in the agent, or should know. */
  notes?: string[]
  /** Names the setting that turns hooks off, in the project's settings or the user's. */
  whyDisabled?(project: string | null): string | undefined
  /** Why the agent most likely ran no hooks, where nothing else is known. */
  likelyCause: string
}

export interface Tool {
  source: string
  /** How long the agent waits for a hook that is not told, such as one that an earlier release installed. */
  leastWaitSeconds: number
  /**
   * The folders with the agent's settings, credentials and histories. The agent counts as in use if the first one
   * exists.
   */
  homes(host: Host): string[]
  /** Why no hook can have recorded the session that is stored at `path`, where that path alone shows it. */
  whyNeverRecorded?(host: Host, path: string): string | undefined
  /** Parses the input of a hook. Returns null if there is nothing to record. */
  eventOf(input: Json, host: Host): HookEvent | null
  /** For an agent that keeps no record of its own processes. Its hooks then note the state of each session. */
  program?: AgentProgram
  /** Parses the input of a hook that says that the agent waits for the user, or has its answer. */
  waitOf?(input: Json): StateChange | null
  /**
   * Asynchronous, so that its code is imported lazily and does not slow hooks down. `launcher` is the program that a
   * hook runs, with the source's name as its argument.
   */
  installation(host: Host, launcher: string): Promise<Installation>
}
