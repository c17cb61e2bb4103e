// The window's saved settings. They are user data: later releases must be able to read them, and unknown fields are
// preserved.
import { existsSync, mkdirSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { writeFileSync } from 'atomically'
import type { EditorChoice } from '../../shared/opening-files.ts'
import {
  type LastView,
  type Preferences,
  type SeenTimes,
  THEMES,
  type Theme,
  type ViewOptions,
} from '../../shared/preferences.ts'
import { readJson } from '../storage/json.ts'
import { arr, isObject, type Json, num, obj, str } from '../storage/shape.ts'

const FORMAT_VERSION = 1

export interface Settings {
  /** Opened places, newest first. */
  places: string[]
  theme: Theme
  zoom: number
  window: { x?: number; y?: number; width?: number; height?: number; maximized: boolean }
  /** Each pane's share of its split, by the pane's name. */
  panes: Record<string, number>
  left: LastView
  switches: Preferences['switches']
  viewOptions: ViewOptions
  seen: SeenTimes
  dismissed: Preferences['dismissed']
  editor?: EditorChoice
  /** The folder that the user chose for a history, by the history's key. */
  folders?: Record<string, string>
}

const fileIn = (home: string): string => join(home, 'settings.json')

/** Returns null if the file exists but does not hold a JSON object. */
function stored(home: string): Json | null {
  if (!existsSync(fileIn(home))) return {}
  try {
    const value = readJson(fileIn(home))
    return isObject(value) ? value : null
  } catch {
    return null
  }
}

function valuesIn<T>(record: unknown, read: (value: unknown) => T | undefined): Record<string, T> {
  const values = Object.entries(obj(record)).map(([name, value]) => [name, read(value)])
  return Object.fromEntries(values.filter(([, value]) => value !== undefined))
}

function leftView({ step, page, steps, inspector }: Json): LastView {
  const source = str(obj(step).source)
  const id = str(obj(step).id)
  const node = str(obj(step).node)
  const key = str(obj(step).key)
  const names = { page: str(page), steps: str(steps), inspector: str(inspector) }
  return { ...names, step: source && id ? { source, id, node, key } : undefined }
}

function viewOptionsIn({ hiddenPanes, diffLayout, speed, source, status }: Json): ViewOptions {
  return {
    hiddenPanes: arr(hiddenPanes).flatMap((pane) => str(pane) || []),
    diffLayout: str(diffLayout),
    speed: num(speed),
    source: str(source),
    status: str(status),
  }
}

export function readSettings(home: string): Settings {
  const { places, theme, zoom, window, panes, left, switches, viewOptions, seen, dismissed, editor, folders } =
    stored(home) ?? {}
  const { x, y, width, height, maximized } = obj(window)
  return {
    places: arr(places).flatMap((place) => str(place) || []),
    theme: THEMES.find((name) => name === theme) ?? 'system',
    zoom: num(zoom) ?? 0,
    window: { x: num(x), y: num(y), width: num(width), height: num(height), maximized: maximized === true },
    panes: valuesIn(panes, num),
    switches: valuesIn(switches, (value) => value === true),
    viewOptions: viewOptionsIn(obj(viewOptions)),
    seen: {
      upTo: num(obj(seen).upTo) ?? 0,
      since: num(obj(seen).since),
      histories: valuesIn(obj(seen).histories, num),
    },
    dismissed: valuesIn(dismissed, (ids) => arr(ids).flatMap((id) => str(id) || [])),
    left: leftView(obj(left)),
    editor: isObject(editor) ? { id: str(editor.id), command: str(editor.command) } : undefined,
    folders: isObject(folders) ? valuesIn(folders, str) : undefined,
  }
}

/** A file that cannot be parsed is renamed, never overwritten. */
export function updateSettings(home: string, change: Partial<Settings>): void {
  mkdirSync(home, { recursive: true, mode: 0o700 })
  const current = stored(home)
  if (!current) renameSync(fileIn(home), join(home, `settings.unreadable-${Date.now()}.json`))
  const window = change.window && { window: { ...obj(current?.window), ...change.window } }
  const viewOptions = change.viewOptions && { viewOptions: { ...obj(current?.viewOptions), ...change.viewOptions } }
  const settings = { version: FORMAT_VERSION, ...current, ...change, ...window, ...viewOptions }
  writeFileSync(fileIn(home), `${JSON.stringify(settings, null, 2)}\n`, { mode: 0o600 })
}
