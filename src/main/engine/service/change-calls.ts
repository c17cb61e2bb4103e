// The calls that report what an open history changed.
import { type ChangeCounts, mayHaveChanges, type Scope } from '../../../shared/changes.ts'
import type { EngineCalls } from '../../../shared/ipc.ts'
import type { FileHistory } from '../../files/file-history.ts'
import { mapPaced } from '../../io/pacing.ts'
import type { Library } from '../../library/library.ts'
import { saveFile } from '../../restore/index.ts'
import { changeSetOf, changesIn, listedSet, listOf, pairIn } from '../../review/changes/change-set.ts'
import { printed } from '../../review/changes/printed.ts'
import { revertedAmong } from '../../review/changes/reverted.ts'
import { storePaths } from '../../review/restoring.ts'
import { withIgnoredMarked } from '../../review/sharing/marking.ts'
import { SharingRule } from '../../review/sharing/rule.ts'
import type { ChosenFolders } from './chosen-folders.ts'
import type { CostlyWork } from './costly-work.ts'
import type { OpenHistories } from './open-histories.ts'

type ChangeCalls = Pick<EngineCalls, 'changes' | 'fileChanges' | 'revertedChanges' | 'changeCounts'> & {
  savePatchTo(key: string, scope: Scope, path: string): Promise<void>
}

const FILES_AT_ONCE = 4

const countsByHistory = new WeakMap<FileHistory, Map<string, ChangeCounts>>()

export function changeCalls(
  library: Library,
  histories: OpenHistories,
  folders: ChosenFolders,
  costlyWork: CostlyWork,
): ChangeCalls {
  const filesOf = async (key: string): Promise<FileHistory> => (await histories.whole(key)).files

  return {
    changes: (key, scope) =>
      costlyWork.run(`changes ${scope.of}`, async () => {
        const files = await filesOf(key)
        await files.recordOpenCall()
        const set = await listedSet(files, scope, true)
        const first = await mapPaced(set.pairs.slice(0, FILES_AT_ONCE), (pair) => changesIn(pair, false))
        const list = await listOf(set)
        return { ...list, files: await withIgnoredMarked(list.files, files, library.options.host), first }
      }),
    fileChanges: async (key, scope, path, insist) =>
      changesIn(pairIn(await listedSet(await filesOf(key), scope, false), path), insist),
    revertedChanges: (key, scope) =>
      costlyWork.run('reverted', async () => {
        const { listed, files } = await histories.whole(key)
        const folder = folders.workingFolder(listed, files.root)
        return folder ? revertedAmong((await listedSet(files, scope, false)).pairs, folder.path, folder.isProject) : []
      }),
    async changeCounts(key, nodes) {
      const files = await filesOf(key)
      const counts = countsByHistory.get(files) ?? new Map<string, ChangeCounts>()
      countsByHistory.set(files, counts)
      const wanted = nodes.map((node) => files.tree.node(node)).filter(mayHaveChanges)
      for (const { id } of wanted.filter(({ id }) => !counts.has(id))) {
        const count = async (): Promise<ChangeCounts> =>
          (await listOf(await changeSetOf(files, { of: 'node', node: id }))).counts
        // A snapshot that cannot be read has no counts; the Changes view says why.
        await costlyWork.run('counts', count).then(
          (found) => counts.set(id, found),
          () => undefined,
        )
      }
      return Object.fromEntries(
        wanted.flatMap(({ id }) => (counts.get(id)?.files ? [[id, counts.get(id) as ChangeCounts]] : [])),
      )
    },
    async savePatchTo(key, scope, path) {
      const files = await filesOf(key)
      const rule = await SharingRule.of(files, library.options.host)
      const { patch, comments, withheld } = await printed(await changeSetOf(files, scope), files.root, false, rule)
      const leftOut = withheld.map((note) => `# ${note.replace(/[\r\n]/g, ' ')}\n`).join('')
      await saveFile(path, await storePaths(library), async (write) =>
        write(Buffer.concat([patch, Buffer.from(comments + leftOut)])),
      )
    },
  }
}
