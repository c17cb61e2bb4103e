// The names of a fork's folder and branch.
import { readdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import { lstatOf } from '../io/files.ts'
import { repositoryRefs } from '../storage/git/refs.ts'

const HEADS = 'refs/heads/'
/** The rules of `git check-ref-format --branch`. */
const BAD_BRANCH = /^(-|HEAD$|@$)|[\p{Cc} ~^:?*[\\]|\.\.|@\{|(^|\/)(\.|\/|$)|\.lock(\/|$)|\.$/u

/** The first of `BASE-retry`, `BASE-retry-2` and so on that is free. A fork of a fork gets the next number. */
function firstFree(base: string, isTaken: (name: string) => boolean): string {
  const stem = `${base.replace(/-retry(-\d+)?$/, '')}-retry`
  let name = stem
  for (let number = 2; isTaken(name); number++) name = `${stem}-${number}`
  return name
}

export function folderBeside(original: string, others: readonly string[]): string {
  return firstFree(original, (path) => lstatOf(path) !== null || others.includes(path))
}

/** The fork is the picked folder if that is new or empty, even of hidden files. Otherwise it goes inside. */
export function folderIn(picked: string, project: string | null): string {
  return lstatOf(picked) === null || readdirSync(picked).length === 0
    ? picked
    : folderBeside(join(picked, basename(project ?? '') || 'project'), [])
}

/** `base` is the branch of that moment. Refuses a `given` name that git would not accept. */
export function branchFor(repository: string, base: string | null, given: string | undefined): string {
  const branches = [...repositoryRefs(repository, '', () => true, HEADS).keys()].map((ref) => ref.slice(HEADS.length))
  // A branch is a file, so its name can clash with a folder of branches, or with another case of itself.
  const isBelow = (a: string, b: string): boolean => `${a}/`.toLowerCase().startsWith(`${b}/`.toLowerCase())
  const clashOf = (name: string): string | undefined => branches.find((it) => isBelow(it, name) || isBelow(name, it))
  if (given === undefined) {
    const isUsable = base !== null && !BAD_BRANCH.test(base) && !branches.some((it) => it !== base && isBelow(base, it))
    return firstFree(isUsable ? base : 'backtrail', (name) => clashOf(name) !== undefined)
  }
  if (BAD_BRANCH.test(given)) throw new Refusal(`“${given}” is not a valid name for a branch.`)
  const clash = clashOf(given)
  if (clash !== undefined) throw new Refusal(`The branch ${clash} already exists. Choose another name.`)
  return given
}
