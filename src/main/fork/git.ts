// The git commands of a fork. None of them reads or writes a working file, so no filter runs.
import { execFile } from 'node:child_process'
import { devNull } from 'node:os'
import { dirname } from 'node:path'
import { promisify } from 'node:util'
import { codeOf, messageOf, Refusal } from '../../shared/errors.ts'
import { programEnvironment } from '../io/programs.ts'
import type { StoredFork } from '../vault/forks.ts'

export type Worktree = NonNullable<StoredFork['git']> & { folder: string }

/** A hook can be a file or, since git 2.54, an entry in the configuration. */
const SETTINGS = [
  `core.hooksPath=${devNull}`,
  'core.fsmonitor=false',
  'protocol.allow=never',
  'submodule.recurse=false',
]
const CONFIGURED_HOOKS = ['config', '--null', '--name-only', '--get-regexp', String.raw`^hook\..*\.event$`]

async function run(env: NodeJS.ProcessEnv, settings: readonly string[], args: readonly string[]): Promise<string> {
  const pairs = settings.flatMap((setting, index) => [
    [`GIT_CONFIG_KEY_${index}`, setting.slice(0, setting.lastIndexOf('='))],
    [`GIT_CONFIG_VALUE_${index}`, setting.slice(setting.lastIndexOf('=') + 1)],
  ])
  const fixed = { ...Object.fromEntries(pairs), GIT_CONFIG_COUNT: String(settings.length), GIT_NO_LAZY_FETCH: '1' }
  // Windows looks for a program in the current folder first, so git is never started in a project.
  const options = { cwd: dirname(process.execPath), env: { ...programEnvironment(env), ...fixed }, windowsHide: true }
  try {
    return (await promisify(execFile)('git', [...SETTINGS.flatMap((each) => ['-c', each]), ...args], options)).stdout
  } catch (error) {
    if (codeOf(error) === 'ENOENT') throw new Refusal('git was not found, and a worktree needs it.')
    throw new Refusal(`git failed: ${(error as { stderr?: string }).stderr?.trim() || messageOf(error)}`)
  }
}

async function git(env: NodeJS.ProcessEnv, folder: string, ...args: string[]): Promise<void> {
  const hooks = await run(env, [], ['-C', folder, ...CONFIGURED_HOOKS]).catch(() => '')
  const disabled = hooks.split('\0').flatMap((key) => (key ? key.replace(/event$/, 'enabled=false') : []))
  await run(env, disabled, ['-C', folder, ...args])
}

/** `top` is a working tree of the repository. The new one gets an index of the commit, and no files. */
export async function addWorktree(env: NodeJS.ProcessEnv, top: string, worktree: Worktree): Promise<void> {
  const { branch, commit, folder } = worktree
  await git(env, top, 'branch', '--no-track', '--', branch, commit)
  try {
    await git(env, top, 'worktree', 'add', '--no-checkout', '--', folder, branch)
    await git(env, folder, 'read-tree', commit)
  } catch (error) {
    await removeWorktree(env, worktree).catch(() => undefined)
    await deleteBranch(env, worktree).catch(() => undefined)
    throw error
  }
}

/** Deletes the folder too. `--force` skips git's own check for changes, which would run filters. */
export function removeWorktree(env: NodeJS.ProcessEnv, { repository, folder }: Worktree): Promise<void> {
  return git(env, repository, '--git-dir=.', 'worktree', 'remove', '--force', '--', folder)
}

/** Fails unless the branch is still at the commit that it was made at. */
export function deleteBranch(env: NodeJS.ProcessEnv, { repository, branch, commit }: Worktree): Promise<void> {
  return git(env, repository, '--git-dir=.', 'update-ref', '-d', `refs/heads/${branch}`, commit)
}
