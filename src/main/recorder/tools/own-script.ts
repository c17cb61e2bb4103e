// Support for agents that load a script file written entirely by Backtrail. The script builds the hook's input itself.
import { Refusal } from '../../../shared/errors.ts'
import { type Json, str } from '../../storage/shape.ts'
import { APPROVAL, INPUT, type StateChange } from '../session-state.ts'
import type { HookEvent, SettingsEdit } from './tool.ts'

const EVENTS = ['prompt', 'before', 'after', 'stop'] as const
export const HEADING = '// Written by `backtrail record on`, and removed by `backtrail record off`.'

export function eventOfScript(input: Json): HookEvent | null {
  const event = EVENTS.find((each) => each === input.event)
  const session = str(input.session)
  const project = str(input.project)
  if (!event || !session || !project) return null
  return { event, session, project, call: str(input.call), ...(input.endsSession === true && { endsSession: true }) }
}

export function waitOfScript({ event, session: given, isApproval }: Json): StateChange | null {
  const session = str(given)
  if (session && event === 'answered') return { session, state: 'busy' }
  if (!session || event !== 'asked') return null
  return { session, state: 'waiting', waitingFor: isApproval === true ? APPROVAL : INPUT, reportsAnswer: true }
}

/** `script` starts with `HEADING`. */
export function scriptAt(path: string, launcher: string, script: string): SettingsEdit {
  return {
    path,
    add(text) {
      if (text?.trim() && !text.includes(HEADING)) throw new Refusal(`${path} was not written by Backtrail.`)
      return script
    },
    runsLauncher: (text) => text.includes(HEADING) && text.includes(JSON.stringify(launcher)),
    remove: (text) => (text.includes(HEADING) ? null : text),
  }
}
