import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import type { Host } from '../codecs/codec.ts'
import { osDataHome } from '../io/host.ts'

export function thisHost(): Host {
  return { env: process.env, home: homedir(), platform: process.platform }
}

/** Backtrail's own folder: the settings, the restore journal and the catalogue. */
export function backtrailHome(host: Host): string {
  return resolve(host.env.BACKTRAIL_HOME || join(osDataHome(host, 'Roaming'), 'backtrail'))
}
