// Where each of a snapshot's paths lands.

import fs from 'node:fs'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import { WINDOWS_PATH } from '../../../shared/projects.ts'
import { isFolder, isWithin } from '../../io/files.ts'
import { tolerating } from '../disk/errors.ts'
import { entryAt } from '../disk/observe.ts'
import { badNames, entersGit, folded } from './names.ts'

/** In a chosen folder, the subfolder for files that lay outside the project. */
const OUTSIDE_FOLDER = 'outside-project'

export interface Destination {
  /** Absolute, with links resolved. */
  root: string
  /** As the history or the user spelled it. */
  givenRoot: string
  inPlace: boolean
}

export interface Placement {
  target: string
  outside: boolean
  refusal: string | null
}

function isFromAnotherOs(path: string): boolean {
  return process.platform === 'win32' ? path.startsWith('/') : WINDOWS_PATH.test(path)
}

/** Null when a restore in place is possible. */
export function whyFolderIsNeeded(recordedRoot: string | null): string | null {
  if (!recordedRoot) return 'This history does not record its project folder.'
  if (isFromAnotherOs(recordedRoot)) return `The project folder ${recordedRoot} is from another operating system.`
  if (!isAbsolute(recordedRoot)) return `The project folder is recorded only as the relative path ${recordedRoot}.`
  return isFolder(recordedRoot) ? null : `The project folder ${recordedRoot} no longer exists.`
}

/** Resolves the links in as much of an absolute path as exists. */
export function realPathOf(path: string): string {
  // Windows opens a file to resolve it, which fails with EBUSY for a locked one, such as a database's index.
  const real = tolerating(['ENOENT', 'ENOTDIR', 'EACCES', 'EBUSY'], () => fs.realpathSync.native(path))
  return real ?? (dirname(path) === path ? path : join(realPathOf(dirname(path)), basename(path)))
}

export function destinationFor(folder: string, inPlace: boolean): Destination {
  const obstacle = inPlace ? whyFolderIsNeeded(folder) : folder === '' && 'The name of the folder is empty.'
  if (obstacle) throw new Refusal(`${obstacle} Choose a folder to restore into.`)
  const givenRoot = resolve(folder)
  const root = realPathOf(givenRoot)
  if (entryAt(root)?.isDirectory() === false) throw new Refusal(`${root} is not a folder.`)
  return { root, givenRoot, inPlace }
}

function namesOf(path: string, separator: RegExp | string): string[] {
  return path.split(separator).filter((name) => name !== '' && name !== '.')
}

function under(folder: string, names: string[], outside: boolean): Placement {
  return { target: resolve(join(folder, names.join(sep))), outside, refusal: badNames(names, process.platform) }
}

/** macOS keeps three of its folders in /private, behind links that only the system can change. */
export function withoutSystemLink(path: string, platform: NodeJS.Platform): string {
  return platform === 'darwin' ? path.replace(/^\/(tmp|var|etc)(?=\/|$)/, '/private$&') : path
}

function placeAbsolute(path: string, { root, givenRoot, inPlace }: Destination): Placement {
  const names = WINDOWS_PATH.test(path) ? namesOf(path.replace(/^(\w):/, '$1'), /[\\/]/) : namesOf(path, '/')
  const refusal = badNames(names, process.platform)
  if (!inPlace) return { ...under(root, [OUTSIDE_FOLDER, ...names], true), refusal }
  if (isFromAnotherOs(path))
    return { target: path, outside: true, refusal: 'The path is from another operating system.' }
  const target = withoutSystemLink(resolve(path), process.platform)
  const folders = [root, withoutSystemLink(givenRoot, process.platform)]
  const project = folders.find((folder) => isWithin(folder, target))
  if (project && !refusal) return under(root, namesOf(relative(project, target), sep), false)
  return { target, outside: true, refusal }
}

/** Windows gives a long name a second one, such as PROGRA~1, by which a path would get past every check of names. */
function usesShortName(target: string): boolean {
  return process.platform === 'win32' && /~\d/.test(target) && folded(realPathOf(target)) !== folded(target)
}

export function place(path: string, destination: Destination): Placement {
  const isRelative = !path.startsWith('/') && !WINDOWS_PATH.test(path)
  const placement = isRelative ? under(destination.root, namesOf(path, '/'), false) : placeAbsolute(path, destination)
  if (entersGit(placement.target)) placement.refusal ??= 'Backtrail never writes into .git.'
  if (!placement.refusal && usesShortName(placement.target))
    placement.refusal = `On Windows this path is another name for ${realPathOf(placement.target)}.`
  return placement
}
