// Reads git's configuration for a working tree, as text. Nothing in it is run.
import { dirname, join, resolve, sep } from 'node:path'
import { realPathSoFar } from '../../../io/files.ts'
import type { Host } from '../../../io/host.ts'
import { commonFolderOf, textAt } from './git-folder.ts'
import { asBytes, compileGlob } from './wildmatch.ts'

/** Includes can form a loop. */
const MOST_INCLUDES = 100
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', b: '\b', '\n': '' }
/** A section's header, a variable with its value, or a comment. */
const STATEMENT =
  /\[([\w.-]+)(?:[ \t]+"((?:\\.|[^"\\\n])*)")?\]|([a-z][\w-]*)[ \t]*(?:=((?:\\.|"(?:\\.|[^"\\\n])*"|[^\n"\\#;])*))?|[#;][^\n]*/gis

type Variable = [key: string, value: string]

/** Keys are in lower case, apart from the subsection. A variable without a value is true. */
function variablesIn(text: string): Variable[] {
  const variables: Variable[] = []
  let prefix = ''
  for (const [, section, subsection, name, value = 'true'] of text.replaceAll('\r\n', '\n').matchAll(STATEMENT)) {
    if (section) prefix = `${section.toLowerCase()}.${subsection ? `${subsection.replace(/\\(.)/g, '$1')}.` : ''}`
    if (!name) continue
    const unquoted = value
      .replace(/\\\n/g, (joined, at) => (value[at - 1] === '\\' ? joined : ''))
      .trim()
      .replace(/\\(.)|"/gs, (_, escaped = '') => ESCAPES[escaped] ?? escaped)
    variables.push([prefix + name.toLowerCase(), unquoted])
  }
  return variables
}

export const isTrue = (value = ''): boolean => /^(true|yes|on|-?0*[1-9]\d*)$/i.test(value)

export const expandHome = (path: string, { home }: Host): string => path.replace(/^~(?=\/|$)/, () => home)

/** `$XDG_CONFIG_HOME/git`, which holds the default `ignore` file. */
export const userGitFolder = ({ env, home }: Host): string => join(env.XDG_CONFIG_HOME || join(home, '.config'), 'git')

function systemFiles({ env, platform }: Host): string[] {
  if (isTrue(env.GIT_CONFIG_NOSYSTEM)) return []
  if (env.GIT_CONFIG_SYSTEM !== undefined) return [env.GIT_CONFIG_SYSTEM]
  if (platform === 'win32') return [join(env.ProgramFiles ?? 'C:\\Program Files', 'Git', 'etc', 'gitconfig')]
  return [
    '/etc/gitconfig',
    ...(platform === 'darwin' ? ['/usr/local/etc/gitconfig', '/opt/homebrew/etc/gitconfig'] : []),
  ]
}

function globMatches(pattern: string, text: string, ignoresCase = false): boolean {
  const glob = compileGlob(asBytes(pattern.endsWith('/') ? `${pattern}**` : pattern), ignoresCase)
  return glob(asBytes(text).split('/'))
}

/** Whether the condition of an `includeIf` in `file` holds. */
function holds(condition: string, file: string, gitFolder: string, host: Host): boolean {
  const [, kind, pattern = ''] = /^(gitdir|gitdir\/i|onbranch|hasconfig:remote\.\*\.url):(.*)/.exec(condition) ?? []
  if (kind === undefined) return false
  if (kind === 'onbranch') {
    const branch = /^ref: refs\/heads\/(.*)/.exec(textAt(join(gitFolder, 'HEAD')))?.[1]
    return branch !== undefined && globMatches(pattern, branch)
  }
  if (kind.startsWith('hasconfig')) {
    const variables = variablesIn(textAt(join(commonFolderOf(gitFolder), 'config')))
    return variables.some(([key, url]) => /^remote\..*\.url$/.test(key) && globMatches(pattern, url))
  }
  const slashed = (path: string): string => path.replaceAll(sep, '/')
  const expanded = pattern
    .replace(/^~(?=\/)/, () => slashed(realPathSoFar(host.home)))
    .replace(/^\.(?=\/)/, () => slashed(dirname(realPathSoFar(file))))
  const anchored = /^([a-z]:)?\//i.test(expanded) ? expanded : `**/${expanded}`
  return [gitFolder, realPathSoFar(gitFolder)].some((path) => globMatches(anchored, slashed(path), kind !== 'gitdir'))
}

/** The last value of each variable. `gitFolder` is null outside a repository. */
export function readConfig(gitFolder: string | null, host: Host): Map<string, string> {
  const { env, home } = host
  const config = new Map<string, string>()
  let includes = 0
  const read = (file: string): void => {
    for (const [key, value] of variablesIn(textAt(file))) {
      config.set(key, value)
      const condition = /^includeif\.(.*)\.path$/.exec(key)?.[1]
      const isIncluded = key === 'include.path' || (condition && gitFolder && holds(condition, file, gitFolder, host))
      if (isIncluded && includes++ < MOST_INCLUDES) read(resolve(dirname(file), expandHome(value, host)))
    }
  }
  const userFiles =
    env.GIT_CONFIG_GLOBAL === undefined
      ? [join(userGitFolder(host), 'config'), join(home, '.gitconfig')]
      : [env.GIT_CONFIG_GLOBAL]
  for (const file of [...systemFiles(host), ...userFiles]) read(file)
  if (gitFolder) read(join(commonFolderOf(gitFolder), 'config'))
  if (gitFolder && isTrue(config.get('extensions.worktreeconfig'))) read(join(gitFolder, 'config.worktree'))
  for (let n = 0; n < Number(env.GIT_CONFIG_COUNT) && env[`GIT_CONFIG_KEY_${n}`]; n++)
    config.set(String(env[`GIT_CONFIG_KEY_${n}`]).toLowerCase(), env[`GIT_CONFIG_VALUE_${n}`] ?? '')
  return config
}
