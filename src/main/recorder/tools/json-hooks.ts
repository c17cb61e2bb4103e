// Adds hooks to a tool's JSON settings and takes them out again. All else in the file stays as it is written.
import { isDeepStrictEqual } from 'node:util'
import { Refusal } from '../../../shared/errors.ts'
import { readBytes, toText } from '../../io/files.ts'
import { arr, isObject, type Json, obj } from '../../storage/shape.ts'
import { LAUNCHER_NAME } from '../launcher.ts'
import { namesLauncher } from './hook-commands.ts'
import { JsonText } from './json-text.ts'
import type { SettingsEdit } from './tool.ts'

/** The settings in a JSON file with comments. A file that is missing or cannot be parsed has none. */
export function settingsAt(path: string): Json {
  try {
    return obj(new JsonText(path, toText(readBytes(path))).value)
  } catch {
    return {}
  }
}

const isOurs = (hook: unknown): boolean => String(obj(hook).command).includes(LAUNCHER_NAME)
const isAllOurs = (hooks: readonly unknown[]): boolean => hooks.length > 0 && hooks.every(isOurs)
const hooksIn = (settings: JsonText): Json => obj(obj(settings.value).hooks)

function settingsIn(path: string, text: string): JsonText {
  const settings = new JsonText(path, text.trim() === '' ? '{}\n' : text)
  const { value } = settings
  if (!isObject(value) || (value.hooks !== undefined && !isObject(value.hooks)))
    throw new Refusal(`${path} is not valid: the settings and their "hooks" must be JSON objects.`)
  return settings
}

/** Removes Backtrail's hooks for the event, and any group or list that this leaves empty. */
function removeOurs(settings: JsonText, event: string): void {
  const events = hooksIn(settings)
  const groups = arr(events[event]).map((group) => arr(obj(group).hooks))
  if (groups.length > 0 && groups.every(isAllOurs)) {
    settings.remove(Object.keys(events).length === 1 ? ['hooks'] : ['hooks', event])
    return
  }
  for (const [group, hooks] of [...groups.entries()].reverse()) {
    const positions = hooks.flatMap((hook, position) => (isOurs(hook) ? position : [])).reverse()
    if (isAllOurs(hooks)) settings.remove(['hooks', event, group])
    else for (const position of positions) settings.remove(['hooks', event, group, 'hooks', position])
  }
}

function addGroup(settings: JsonText, event: string, group: Json): void {
  if (obj(settings.value).hooks === undefined) settings.append([], 'hooks', { [event]: [group] })
  else if (hooksIn(settings)[event] === undefined) settings.append(['hooks'], event, [group])
  else settings.append(['hooks', event], null, group)
}

/** `groups` has the entry to add to each event's list under `hooks`. */
export function hooksInJson(path: string, launcher: string, groups: Record<string, Json>): SettingsEdit {
  return {
    path,
    add(text) {
      const settings = settingsIn(path, text ?? '')
      for (const [event, group] of Object.entries(groups)) {
        const { [event]: present = [] } = hooksIn(settings)
        if (!Array.isArray(present)) throw new Refusal(`In ${path}, hooks.${event} is not a list.`)
        if (present.some((each) => isDeepStrictEqual(each, JSON.parse(JSON.stringify(group))))) continue
        removeOurs(settings, event)
        addGroup(settings, event, group)
      }
      return settings.text
    },
    runsLauncher(text) {
      const hooks = Object.values(hooksIn(settingsIn(path, text)))
        .flatMap(arr)
        .flatMap((group) => arr(obj(group).hooks))
      return hooks.some((hook) => namesLauncher(String(obj(hook).command), launcher))
    },
    remove(text) {
      if (!text.includes(LAUNCHER_NAME)) return text
      const settings = settingsIn(path, text)
      for (const event of Object.keys(hooksIn(settings)).reverse()) removeOurs(settings, event)
      return settings.text
    },
  }
}
