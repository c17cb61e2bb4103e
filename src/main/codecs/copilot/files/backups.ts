// Places a turn's backups among its calls. The index says only which turn each belongs to.
import { unlessRefusedSync } from '../../../../shared/errors.ts'
import { riskTo } from '../../../files/assembly/overlaps.ts'
import { hasHash, possibleWrite, remove } from '../../../files/constructors.ts'
import type { EventBatch } from '../../../files/event-log.ts'
import { type FileEvent, type FullContent, RISK } from '../../../files/events.ts'
import { type Content, decode } from '../../../files/text-form.ts'
import { pathKey } from '../../../history/paths.ts'
import { readBytes, sha256 } from '../../../io/files.ts'
import { type Json, num, str } from '../../../storage/shape.ts'
import type { BackedUpFile } from '../snapshots.ts'
import { SNAPSHOTS, sideFile } from '../stores.ts'

export interface NamingCall {
  batch: EventBatch
  /** The keys of the paths that the call names. Copilot CLI may have backed those files up just before it. */
  named: readonly string[]
  /** The call is an edit, and so surely made the backups that its turn did not have yet. */
  isEdit: boolean
  /** Copilot CLI does not look at what a command does in a subshell. */
  hasSubshell?: boolean
}

const HASH = /^[0-9a-f]{64}$/

function storedContent(log: string, path: string, image: Json): FullContent | undefined {
  if (image.kind === 'absent')
    return { type: 'content', path, content: 'absent', recorded: { name: '', mode: () => null } }
  const name = str(image.backupFile) ?? ''
  if (image.kind !== 'content' || !HASH.test(name)) return undefined
  function content(): Content | null {
    const file = sideFile(log, SNAPSHOTS, 'backups', name)
    const bytes = file === null ? undefined : unlessRefusedSync(() => readBytes(file))
    return bytes && sha256(bytes) === image.contentHash ? decode(bytes) : null
  }
  const mode = num(image.mode)
  return {
    type: 'content',
    path,
    content,
    recorded: { name: `${name} ${mode}`, mode: () => (mode ? mode & 0o777 : null) },
  }
}

/** The events that go before and after those of each call. `calls` are the turn's, in order. */
export function placeBackups(
  log: string,
  files: readonly BackedUpFile[],
  calls: readonly NamingCall[],
): Map<EventBatch, { before: FileEvent[]; after: FileEvent[] }> {
  const placed = new Map<EventBatch, { before: FileEvent[]; after: FileEvent[] }>()
  function add({ batch }: NamingCall, side: 'before' | 'after', events: FileEvent[]): void {
    const sides = placed.get(batch) ?? { before: [], after: [] }
    sides[side].push(...events)
    placed.set(batch, sides)
  }
  const byPath = Map.groupBy(
    calls.flatMap((call) => call.named.map((key) => ({ key, call }))),
    ({ key }) => key,
  )
  for (const { path, preimage, postimage } of files) {
    const naming = byPath.get(pathKey(path))?.map(({ call }) => call) ?? []
    const [first] = naming
    const last = naming.at(-1)
    if (!first || !last) continue
    const hasRisk = ({ batch }: NamingCall, risk: number): boolean =>
      batch.events?.some((event) => riskTo(path, event) >= risk) ?? false
    const isSure = (call: NamingCall): boolean => call.isEdit || (!call.hasSubshell && hasRisk(call, RISK.likely))

    // The backup was made at `latest` or at an earlier call that names the file. That matters only if the file may
    // have changed in between.
    const latest = naming.find(isSure) ?? last
    const isExact = !calls
      .slice(calls.indexOf(first), calls.indexOf(latest))
      .some((call) => hasRisk(call, RISK.possible))
    const doubt = possibleWrite(path, RISK.possible, 'its backup may be from a later call')
    const backup = storedContent(log, path, preimage)
    if (backup) add(isExact ? latest : first, 'before', isExact ? [backup] : [doubt, backup, doubt])

    const hash = str(postimage.contentHash)
    if ((naming.length > 1 && !isSure(last)) || last.batch.run?.isBackground) continue
    if (postimage.kind === 'absent' && preimage.kind === 'content') add(last, 'after', [remove(path)])
    else if (postimage.kind === 'content' && hash) add(last, 'after', [hasHash(path, hash)])
  }
  return placed
}
