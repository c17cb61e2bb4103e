import { Refusal } from '../../../shared/errors.ts'
import type { Emit, EngineCalls } from '../../../shared/ipc.ts'
import { planBisect } from '../../bisect/bisect.ts'
import { suggestionFor } from '../../bisect/suggestion.ts'
import { type ComparedAttempts, compareAttempts } from '../../fork/compare.ts'
import { type PreparedFork, planFork } from '../../fork/create.ts'
import { commandWithPrompt, findFork, shownFork, shownForks } from '../../fork/forks.ts'
import { folderIn } from '../../fork/names.ts'
import { type PreparedRemoval, planRemoval } from '../../fork/remove.ts'
import { readBytes, toText } from '../../io/files.ts'
import type { Library } from '../../library/library.ts'
import type { ListedHistory } from '../../library/listed-history.ts'
import type { ChosenFolders } from './chosen-folders.ts'
import type { OpenHistories } from './open-histories.ts'
import type { PathCalls } from './path-calls.ts'
import type { Tasks } from './tasks.ts'

type RetryCalls = Pick<
  EngineCalls & PathCalls,
  | 'planFork'
  | 'setForkFolder'
  | 'applyFork'
  | 'forks'
  | 'forkCommand'
  | 'forkSummary'
  | 'planForkRemoval'
  | 'removeFork'
  | 'compareAttempts'
  | 'attemptDiff'
  | 'suggestBisect'
  | 'planBisect'
  | 'runBisect'
>

const OUT_OF_DATE = 'That preview is out of date. Open it again.'

export function retryCalls(
  library: Library,
  histories: OpenHistories,
  tasks: Tasks,
  folders: ChosenFolders,
  emit: Emit,
): RetryCalls {
  const { home } = library.options
  const movedTo = (listed: ListedHistory, root: string | null): string | null =>
    folders.defaultFor(listed.key, listed, root).chosen
  let chosenFolder: string | undefined
  let offered: { id: number; fork: PreparedFork } | undefined
  // Not from zero: a plan that the window got from an engine that has since died must not match a new one.
  let lastId = Date.now()
  let removal: { id: string; prepared: PreparedRemoval } | undefined
  let compared: { key: string; attempts: ComparedAttempts } | undefined

  return {
    async planFork(key, { node, branch, inChosenFolder }) {
      const id = ++lastId
      const { listed, files } = await histories.whole(key)
      const folder = inChosenFolder ? chosenFolder : undefined
      const fork = await planFork(library, listed, files, {
        moment: node,
        folder,
        branch,
        movedTo: movedTo(listed, files.root),
      })
      if (id === lastId) offered = { id, fork }
      return { id, plan: fork.plan }
    },
    async setForkFolder(key, path) {
      chosenFolder = folderIn(path, (await histories.whole(key)).files.root)
    },
    applyFork: (id) =>
      tasks.run('fork', async (report, signal) => {
        if (offered?.id !== id) throw new Refusal(OUT_OF_DATE)
        const { apply } = offered.fork
        offered = undefined
        report('Making the fork', null)
        return apply({ signal, onProgress: (fraction) => report('Making the fork', fraction) })
      }),
    forks: async () => shownForks(library),
    forkCommand: async (id, prompt) => commandWithPrompt(findFork(library, id), prompt),
    async forkSummary(id, prompt) {
      const { summary } = shownFork(home, findFork(library, id))
      if (summary === null) throw new Refusal('The summary is no longer kept.')
      const { linesWithoutSecrets } = await import('../masking.ts')
      const masked = linesWithoutSecrets(prompt.trim().split('\n')).join('\n')
      return `${toText(readBytes(summary))}${masked && `\n## What to do now\n\n${masked}\n`}`
    },
    async planForkRemoval(id) {
      const prepared = await planRemoval(library, findFork(library, id))
      removal = { id, prepared }
      return prepared.plan
    },
    async removeFork(id) {
      if (removal?.id !== id) throw new Refusal(OUT_OF_DATE)
      await removal.prepared.apply()
    },
    async compareAttempts(key) {
      const { listed, files } = await histories.whole(key)
      const attempts = await compareAttempts(library, listed, files, movedTo)
      compared = { key, attempts }
      return { files: attempts.files, unknown: attempts.unknown }
    },
    async attemptDiff(key, path, ignoreSizeLimit) {
      if (compared?.key !== key) throw new Refusal(OUT_OF_DATE)
      return compared.attempts.diff(path, ignoreSizeLimit)
    },
    suggestBisect: async (key, request) => suggestionFor((await histories.whole(key)).files, request),
    async planBisect(key, range) {
      const { listed, files } = await histories.whole(key)
      return (await planBisect(library, listed, files, range, movedTo(listed, files.root))).plan
    },
    runBisect: (key, range, command) =>
      tasks.run('bisect', async (_report, signal) => {
        const { listed, files } = await histories.whole(key)
        const { run } = await planBisect(library, listed, files, range, movedTo(listed, files.root))
        // Quitting the app ends this process with a signal, which would skip the clean-up and leave the command running.
        const exit = (): void => process.exit()
        process.on('SIGTERM', exit)
        return run([command], { signal, onProgress: (progress) => emit('bisect', progress) }).finally(() =>
          process.off('SIGTERM', exit),
        )
      }),
  }
}
