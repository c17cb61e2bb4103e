// Which names may be written at all. Paths come from an untrusted store.
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { attempt } from '../disk/errors.ts'
import { approachTo, entryAt } from '../disk/observe.ts'

const LONGEST_NAME = 255
/** Code points that HFS+ leaves out when it compares names. */
const IGNORABLE = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g
/** With the spellings that NTFS takes for the same folder. */
const GIT_FOLDER = /^(\.git|git~1)[. ]*(:.*)?$/
const BAD_ON_WINDOWS = /[<>:"|?*\\\p{Cc}]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d|conin\$|conout\$) *(\.|$)/iu

/** Equal for names that a case-insensitive disk takes for the same. */
export function folded(name: string): string {
  return name.replace(IGNORABLE, '').normalize('NFD').toLowerCase().toUpperCase().toLowerCase()
}

export function entersGit(path: string): boolean {
  return path.split(/[\\/]/).some((name) => GIT_FOLDER.test(folded(name)))
}

/** Why a snapshot's path, split into `names`, cannot be used. */
export function badNames(names: readonly string[], platform: NodeJS.Platform): string | null {
  if (names.length === 0) return 'The path has no file name.'
  for (const name of names) {
    if (name === '..') return 'The path contains "..", which could lead outside the folder.'
    if (name.includes('\0') || !name.isWellFormed())
      return 'The path contains a character that is not allowed in file names.'
    if ((platform === 'linux' ? Buffer.byteLength(name) : name.length) > LONGEST_NAME)
      return 'A name in the path is too long.'
    if (platform === 'win32' && BAD_ON_WINDOWS.test(name)) return `"${name}" is not a safe file name on Windows.`
  }
  return null
}

function otherCase(name: string): string {
  return name.replace(/[a-z]/gi, (letter) => (letter < 'a' ? letter.toLowerCase() : letter.toUpperCase()))
}

function folderIgnoresCase(folder: string): boolean {
  let names: string[] = []
  attempt(() => {
    names = fs.readdirSync(folder)
  })
  const lettered = names.find((name) => otherCase(name) !== name)
  if (lettered) return !names.includes(otherCase(lettered)) && entryAt(join(folder, otherCase(lettered))) !== undefined
  return dirname(folder) === folder ? process.platform !== 'linux' : folderIgnoresCase(dirname(folder))
}

/** Found without writing, by asking the nearest folder that has entries for one of them in the other case. */
export function ignoresCase(target: string, known: Map<string, boolean>): boolean {
  const { folder } = approachTo(target)
  const answer = known.get(folder) ?? folderIgnoresCase(folder)
  known.set(folder, answer)
  return answer
}
