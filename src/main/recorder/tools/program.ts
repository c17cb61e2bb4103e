// How to recognise an agent among the running processes, for the agents that keep no record of their own processes.
import type { RunningProcess } from '../../io/process-table.ts'

/** Node names its process `MainThread` from version 24 on. */
const RUNTIME = /^(node(js)?|bun|(node-)?MainThread)$/

export interface AgentProgram {
  /** Matches the name of the agent's executable, or the title that it gives its process. */
  name: RegExp
  /** Matches the command line, if Node or Bun runs the agent. */
  script: RegExp
  /** Matches the command line of a server that works for several terminals, and may outlive the one that started it. */
  server?: RegExp
  /** For an agent that keeps a file open for each session that it has loaded: the id in such a file's path. */
  sessionOfOpenFile?(path: string): string | undefined
  /** The agent may ask before it runs a command. It runs each command as a child process. */
  asksApproval?: boolean
  /** Matches the name of a child that the agent starts for itself when a call is made, and that is no command. */
  helper?: RegExp
  /** The variable that tells a command which session runs it. */
  sessionVariable?: string
  /** Matches the command line of a child in which the agent runs its commands out of sight, such as a container. */
  sandbox?: RegExp
}

export function isProgram({ name, script }: AgentProgram, running: RunningProcess): boolean {
  return name.test(running.name) || (RUNTIME.test(running.name) && script.test(running.command))
}
