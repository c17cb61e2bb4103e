// `lost-work`: a call deleted or overwrote content that was not the agent's and that git never had.
import type { Finding } from '../../shared/findings.ts'
import { isAtOrBelow } from '../files/reach.ts'
import { pathKey, resolvedIn } from '../history/paths.ts'
import { isGenerated, isScratch } from './file-kinds.ts'
import { ContentCheck } from './lost-content.ts'
import { type Loss, lossesInCommands } from './lost-in-commands.ts'
import { ProjectRepository } from './repository.ts'
import { listed, type Run } from './run.ts'

/** The files and folders that the run moved or copied, whose content may live on where nothing records it. */
function sourcesOfCopies({ steps }: Run): string[] {
  const writes = steps.all.flatMap(({ writes }) => writes)
  return writes.flatMap((write) => (write.type === 'removal' ? [] : write.movedFrom || write.copiedFrom || []))
}

function sentenceOf(losses: readonly Loss[]): string {
  const paths = listed(losses.map(({ path }) => path))
  if (losses.every(({ how }) => how === 'deleted')) return `It deleted ${paths}, which git never had.`
  return `It destroyed uncommitted work in ${paths}.`
}

export async function lostWorkFindings(run: Run): Promise<Finding[]> {
  const { root, folder } = run
  if (root === null) return []
  const git = folder === null ? null : new ProjectRepository(folder)
  const { losses = [], judged = [] } = git ? await new ContentCheck(run, root, git).losses() : {}
  const more = (await lossesInCommands(run, root, git)).filter(
    ({ path }) => !judged.some((each) => isAtOrBelow(each, path)),
  )
  const copied = sourcesOfCopies(run)
  const counts = ({ path }: Loss): boolean => {
    const absolute = resolvedIn(run.root, path)
    const isCopied = copied.some((source) => isAtOrBelow(absolute, source))
    return !isGenerated(path) && !isScratch(absolute, run.root) && !isCopied
  }
  const all = new Map([...more, ...losses].filter(counts).map((loss) => [pathKey(loss.path), loss]))
  return Array.from(
    Map.groupBy(all.values(), ({ node }) => node),
    ([node, group]): Finding => {
      const paths = group.map(({ path }) => path).sort()
      const action = group.every(({ isRecorded }) => isRecorded) ? 'restore' : 'show'
      return {
        id: `lost-work ${node}`,
        kind: 'lost-work',
        node,
        text: sentenceOf(group.toSorted((a, b) => (a.path < b.path ? -1 : 1))),
        paths,
        action,
      }
    },
  )
}
