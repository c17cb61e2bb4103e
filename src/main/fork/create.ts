// Plans and makes a fork. docs/reference/fork.md says what it promises.

import { randomBytes } from 'node:crypto'
import fs from 'node:fs'
import { join, resolve } from 'node:path'
import { codeOf, messageOf, Refusal } from '../../shared/errors.ts'
import type { ForkPlan, MadeFork } from '../../shared/fork.ts'
import { codecOf } from '../codecs/index.ts'
import type { ProgressOptions } from '../export/report.ts'
import type { FileHistory } from '../files/file-history.ts'
import { quotedNode } from '../history/wording.ts'
import { isWithin, realPathSoFar } from '../io/files.ts'
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'
import { refusing } from '../restore/disk/errors.ts'
import { checkedNewFolder, NewFolder, removeFolder, stampsIn } from '../restore/new-folder.ts'
import { type ProjectState, ProjectStates, pointOf } from '../review/project-state/project-states.ts'
import { storePaths } from '../review/restoring.ts'
import { writeAtomically } from '../vault/disk.ts'
import { forkFiles, STAMPS_FILE, type StoredFork, SUMMARY_FILE, writeFork } from '../vault/forks.ts'
import { conversationAt } from './conversation.ts'
import { liveForks, shownFork } from './forks.ts'
import { addWorktree, deleteBranch, removeWorktree, type Worktree } from './git.ts'
import { branchFor, folderBeside } from './names.ts'
import { summaryOf, textOfNode } from './summary.ts'

const NO_COMMIT =
  'The commit of that moment is not known, or is no longer in the repository, so this is a plain folder.'
const SUBMODULE = 'This path is a submodule. `git submodule update --init` checks it out.'
const COPIED = 'That node was copied from the first attempt, whose files were elsewhere. Try again from it there.'

export interface ForkChoice {
  moment: string
  /** By default, a new folder beside the project. */
  folder?: string
  branch?: string
  /** Where the project is now, if it has moved. */
  movedTo: string | null
}

export interface PreparedFork {
  plan: ForkPlan
  apply(following?: ProgressOptions): Promise<MadeFork>
}

function unknownIn({ disk }: ProjectStates, { uncertain, submodules }: ProjectState): ForkPlan['unknown'] {
  return [
    ...uncertain.map(({ path, reason }) => ({ path, reason })),
    ...(disk?.unlisted.filter(({ path }) => !submodules.includes(path.slice(0, -1))) ?? []),
    ...submodules.map((path) => ({ path: `${path}/`, reason: SUBMODULE })),
  ]
}

/** Makes the folder, and returns the function that removes it again. */
async function makeFolderOf(
  env: NodeJS.ProcessEnv,
  { top }: ProjectStates,
  folder: string,
  worktree: Worktree | null,
): Promise<() => Promise<void>> {
  const wasThere = fs.existsSync(folder)
  if (worktree) await addWorktree(env, top as string, worktree)
  else fs.mkdirSync(folder, { recursive: true })
  return async () => {
    await (worktree ? removeWorktree(env, worktree).then(() => deleteBranch(env, worktree)) : removeFolder(folder))
    if (wasThere) fs.mkdirSync(folder)
  }
}

export async function planFork(
  library: Library,
  listed: ListedHistory,
  history: FileHistory,
  choice: ForkChoice,
): Promise<PreparedFork> {
  const { home, host } = library.options
  const { tree, root } = history
  const node = tree.node(choice.moment)
  const [entry] = library.entries([listed])
  if (node.inherited && entry?.attemptOf) throw new Refusal(COPIED)
  const point = pointOf(history, node.id)
  const states = await ProjectStates.open(library, listed, history, choice.movedTo)
  const { top, checkout } = states
  const taken = liveForks(library).map(({ folder }) => folder)
  // The scratch folder of an example is inside Backtrail's own folder, where no fork may go.
  const named = choice.folder ?? (top && !isWithin(realPathSoFar(home), top) && folderBeside(top, taken))
  if (!named)
    throw new Refusal('The project is not on this machine, so there is no default for the new folder. Choose one.')
  const forbidden = [home, ...(await storePaths(library)), ...(top && history.kind !== 'stored' ? [top] : [])]
  const folder = await refusing(() => checkedNewFolder(resolve(named), forbidden))
  const state = await states.at(point)
  const { head } = state
  const git = head &&
    checkout && {
      repository: checkout.common,
      branch: branchFor(checkout.common, head.branch, choice.branch),
      commit: head.commit,
    }
  const conversation = conversationAt(listed, tree, node)
  const plan: ForkPlan = {
    moment: `${point[1]} ${quotedNode(node)}`,
    folder,
    branch: git?.branch ?? null,
    commit: git?.commit ?? null,
    files: state.files.length,
    unknown: unknownIn(states, state),
    agent: codecOf(listed.ref).name,
    prompt: node.kind === 'prompt' ? (await textOfNode(tree, node)) || node.label : null,
    whyNoConversation: conversation.whyNot,
    runs: conversation.runs,
    warnings: [
      ...states.warnings,
      ...(checkout && !git ? [NO_COMMIT] : []),
      ...(!checkout && choice.branch !== undefined ? ['There is no repository, so no branch is made.'] : []),
    ],
  }

  async function fill(fork: StoredFork, { signal, onProgress }: ProgressOptions): Promise<MadeFork> {
    const files = forkFiles(home, fork.id)
    const target = new NewFolder(folder, top)
    const failures = await target.fill(state.files, signal, onProgress)
    for (const path of [...state.submodules, states.subfolder]) target.makeFolder(path)
    writeAtomically(join(files, STAMPS_FILE), JSON.stringify(Object.fromEntries(stampsIn(folder))))

    const facts = { title: entry?.title ?? '', agent: plan.agent, folderNote: fork.folderNote }
    writeAtomically(join(files, SUMMARY_FILE), await summaryOf(tree, conversation.kept, facts))
    signal?.throwIfAborted()
    let whyNoConversation: string | null = null
    try {
      fork.resume = await conversation.fork(fork.project, files, host.env)
    } catch (error) {
      if (!(error instanceof Refusal) && codeOf(error) === undefined) throw error
      whyNoConversation = messageOf(error)
    }
    writeFork(home, fork)
    library.attempts.refresh(true)
    const shown = shownFork(home, fork)
    if (shown.command === null) whyNoConversation ??= 'The command cannot be quoted safely for a shell.'
    const failed = new Set(failures.map(({ path }) => path))
    const unknown = [...failures, ...plan.unknown.filter(({ path }) => !failed.has(path))]
    return { ...shown, unknown, whyNoConversation }
  }

  async function apply(following: ProgressOptions = {}): Promise<MadeFork> {
    checkedNewFolder(folder, forbidden)
    const project = resolve(folder, states.subfolder)
    const fork: StoredFork = {
      id: randomBytes(6).toString('hex'),
      createdAt: Date.now(),
      removedAt: null,
      origin: { source: listed.ref.source, id: listed.ref.id, node: node.id },
      folder,
      project,
      folderNote:
        root !== null && conversation.kept.length > 0
          ? `The project is now in ${project}. Work only there, and leave ${root} as it is.`
          : null,
      git,
      resume: null,
    }
    const removeAgain = await makeFolderOf(host.env, states, folder, git && { ...git, folder })
    try {
      return await fill(fork, following)
    } catch (error) {
      await removeAgain()
      await removeFolder(forkFiles(home, fork.id))
      throw following.signal?.aborted ? new Refusal('Cancelled. The new folder was removed again.') : error
    }
  }

  return { plan, apply: (following) => refusing(() => apply(following)) }
}
