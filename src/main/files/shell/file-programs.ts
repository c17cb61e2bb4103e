// What `rm`, `cp` and `mv` do to their operands.
import { posix } from 'node:path'
import { hasExtension } from '../reach.ts'
import { hasFlag, isFlag, operandsOf, type ProgramEffects } from './arguments.ts'

/** `rm` and `mv` refuse such a path, and `cp` copies only what is in it. */
const endsInDots = (path: string): boolean => /(^|\/)\.\.?\/*$/.test(path)

export function remove(args: readonly string[]): ProgramEffects {
  const paths = operandsOf(args)
  const isPlain = args.every((word) => !isFlag(word) || /^(-[rRfvq]+|--(recursive|force|verbose|quiet)?)$/.test(word))
  const mayBeOther = args.some((word) => /^-.*[rRf]/.test(word))
  const removes = isPlain ? paths.filter((path) => !endsInDots(path)) : []
  return mayBeOther ? { changes: paths, removes } : { files: paths, removes }
}

/** The sources and the target of `cp` or `mv`. */
function transferOf(args: readonly string[]): { sources: string[]; target: string } {
  const flag = args.findIndex((word) => /^(-[a-zA-Z]*t|--target-directory)$/.test(word))
  const attached = args.map((word) => /^(?:--target-directory=|-t)(.+)/.exec(word)?.[1]).find(Boolean)
  const folder = flag < 0 ? attached : args[flag + 1]
  const sources = operandsOf(flag < 0 ? args : args.toSpliced(flag, 2))
  return { sources, target: folder === undefined ? (sources.pop() ?? '') : `${folder}/.` }
}

/** Whether the target's name is surely meant for a file: it shares the source's extension, or the rest of its name. */
export function isRenaming(source: string, target: string): boolean {
  const stemOf = (path: string): string => posix.basename(path).replace(/(?<=.)\..*/, '')
  const isAlike = posix.extname(source) === posix.extname(target) || stemOf(source) === stemOf(target)
  return hasExtension(source) && hasExtension(target) && isAlike
}

export function transfer(args: readonly string[], isMove: boolean): ProgramEffects {
  const { sources, target } = transferOf(args)
  const hasPlainFlags = args.every((word) => !isFlag(word) || /^(-[rRfvpa]+|--(recursive|force|verbose)?)$/.test(word))
  const isRecursive = ['r', 'R', 'a'].some((letter) => hasFlag(args, letter, 'recursive'))
  // `mv dir new/` and `cp -r dir new/` work without a folder called `new`.
  const isIntoFolder = sources.length > 1 || endsInDots(target) || (target.endsWith('/') && !isMove && !isRecursive)
  const transfers = sources.map((source) => {
    // On macOS, `cp -r dir/` copies only what is in the folder.
    const isPlain = hasPlainFlags && !endsInDots(source) && (isMove || !source.endsWith('/'))
    return { source, target, isMove, isIntoFolder: isIntoFolder && (isPlain || endsInDots(target)), isPlain }
  })
  return { transfers }
}
