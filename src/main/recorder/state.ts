// What Backtrail remembers about its hooks, to repair them and to explain a history that has no snapshots.
import { join } from 'node:path'
import { firstBytes } from '../io/files.ts'
import { parseJson } from '../storage/json.ts'
import { arr, num, obj } from '../storage/shape.ts'
import { writeAtomically } from '../vault/disk.ts'
import type { HookProgram } from './launcher.ts'

export interface RecorderState {
  /** For each source whose hooks are on, the time since when they are known to be. */
  onSince: Record<string, number>
  /** The installations that have started here, in the order in which the launcher tries them. */
  programs: HookProgram[]
  /** The latest times during which the launcher could not start Backtrail. */
  outages: [from: number, to: number][]
}

export const stateFile = (home: string): string => join(home, 'recorder.json')

function programOf(stored: unknown): HookProgram {
  const env = Object.entries(obj(obj(stored).env)).map(([name, value]) => [name, String(value)])
  return { argv: arr(obj(stored).argv).map(String), env: Object.fromEntries(env) }
}

/** A missing or damaged file reads as empty, and the next repair writes it again. */
export function readState(home: string): RecorderState {
  const stored = obj(parseJson(firstBytes(stateFile(home), Infinity)).value)
  const onSince = Object.entries(obj(stored.onSince)).filter((each): each is [string, number] => num(each[1]) != null)
  return {
    onSince: Object.fromEntries(onSince),
    programs: arr(stored.programs)
      .map(programOf)
      .filter(({ argv }) => argv.length > 0),
    outages: arr(stored.outages).map((outage) => [num(arr(outage)[0]) ?? 0, num(arr(outage)[1]) ?? 0]),
  }
}

export function writeState(home: string, state: RecorderState): void {
  writeAtomically(stateFile(home), `${JSON.stringify(state, null, 2)}\n`)
}
