// Finds the targets of a tool call in a hook's input. All agents use one of a few names for each field.
import { basename, dirname, join, resolve } from 'node:path'
import { realPathSoFar, statOf } from '../../io/files.ts'
import type { Host } from '../../io/host.ts'
import { expandHome } from '../../storage/git/worktree/config.ts'
import { arr, type Json, obj, str } from '../../storage/shape.ts'
import type { Target } from './target.ts'

const WRITING_TOOL = /edit|write|replace|patch|delete|remove|move|^create$/i
const PATH_FIELDS = ['file_path', 'filePath', 'notebook_path', 'path', 'source', 'destination']
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)/gm
/** On Windows, Git Bash's /dev/null resolves to a path on the current drive. */
const DEVICE = /^\/(dev(?!\/shm\/)|proc|sys)(\/|$)|^[A-Za-z]:\\dev\\null$/
const HARMLESS_REDIRECT = />&[\d-]|>+ *\/dev\/null/g
/** A command without any of these has no targets, and its hook need not load the shell parser. */
const MAY_DESTROY =
  />|\b(rm\w*|remove\w*|unlink\w*|mv|cp|ln|dd|tee|rsync|rimraf|trash|shred|truncate|clean|reset|restore|checkout|stash)\b|-delete\b|\b(sed|perl|awk)\b.* (-\w*i|--in-place)/

/** A write to a link changes the file that it points to, and a removal the link itself. */
function resolved(target: Target): Target[] {
  if (DEVICE.test(target.path)) return []
  const path = join(realPathSoFar(dirname(target.path)), basename(target.path))
  const linked = statOf(path)?.isFile() ? realPathSoFar(path) : path
  return [...new Set([path, linked])].map((each) => ({ ...target, path: each }))
}

/** `folder` is where the call runs, unless its input says otherwise. */
export async function targetsOfCall(hookInput: Json, folder: string, host: Host): Promise<Target[]> {
  const input = obj(hookInput.tool_input)
  const tool = str(hookInput.tool_name) ?? ''
  const at = (from: string, path: string): string => resolve(from, expandHome(path, host))
  const cwd = at(folder, str(input.workdir) ?? str(input.dir_path) ?? str(input.directory) ?? '.')
  const words = arr(input.command).map((word) => `'${String(word).replaceAll("'", "'\\''")}'`)
  const text = str(input.command) ?? str(input.patchText) ?? str(input.input) ?? words.join(' ')

  const patched = [...text.matchAll(PATCHED_FILE)].map(([, path = '']) => path)
  // pi accepts a path with the `@` of a file mention.
  const named = PATH_FIELDS.flatMap((field) => str(input[field]) ?? []).flatMap((path) => [
    path,
    path.replace(/^@/, ''),
  ])
  const targets = [...patched, ...(WRITING_TOOL.test(tool) ? named : [])].map((path) => ({ path: at(cwd, path) }))
  if (WRITING_TOOL.test(tool) || !MAY_DESTROY.test(text.replace(HARMLESS_REDIRECT, '')))
    return targets.flatMap(resolved)
  const { targetsOfCommand } = await import('./of-command.ts')
  return [...targets, ...targetsOfCommand(text, cwd, host)].flatMap(resolved)
}
