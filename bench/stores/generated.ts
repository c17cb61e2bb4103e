import { existsSync, mkdirSync, renameSync, rmSync, statfsSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { mb } from '../report.ts'

/** The folder `name` in `stores`, which `write` fills unless an earlier run finished doing so. */
export function generated(stores: string, name: string, bytes: number, write: (folder: string) => unknown): string {
  const folder = join(stores, name)
  const unfinished = join(stores, `${name}.unfinished`)
  if (existsSync(folder)) return folder
  rmSync(unfinished, { recursive: true, force: true })
  const { bavail, bsize } = statfsSync(stores)
  if (bavail * bsize < bytes) throw new Error(`${name} needs ${mb(bytes)} free in ${stores}.`)
  console.error(`Generating ${name}…`)
  mkdirSync(unfinished)
  write(unfinished)
  renameSync(unfinished, folder)
  return folder
}

export function writeInto(path: string, content: string | Uint8Array): void {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, content)
}

export function jsonLines(records: readonly unknown[]): string {
  return records.map((record) => `${JSON.stringify(record)}\n`).join('')
}
