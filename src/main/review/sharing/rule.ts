// Decides which recorded content may go into a patch, an export or a bundle. docs/reference/sharing.md states the rule.
//
// A file that once had an ignored file's bytes is withheld at every moment, and so are its own copies. For example:
//
//   cp .env staging.txt                   withheld: it has the bytes of .env
//   echo PORT=2 >> staging.txt            withheld: the bytes differ now, but they still hold the secret
//   mv staging.txt settings.txt           withheld: it has the bytes of staging.txt
import { normalize, posix } from 'node:path'
import { isByOthers } from '../../../shared/changes.ts'
import { Refusal } from '../../../shared/errors.ts'
import type { AuthoredPair } from '../../files/authors/authors.ts'
import type { DatedFileEvent } from '../../files/events.ts'
import type { FileEvidence } from '../../files/evidence.ts'
import type { FileHistory } from '../../files/file-history.ts'
import type { FilePair } from '../../files/pairs.ts'
import { decode } from '../../files/text-form.ts'
import { pathKey, resolvePath, selfAndFolders } from '../../history/paths.ts'
import { sha256 } from '../../io/files.ts'
import type { Host } from '../../io/host.ts'
import { pacer } from '../../io/pacing.ts'
import { bytesOf } from '../files/content.ts'
import { doerOf } from '../files/pair-notes.ts'
import { isChangedBy } from './changed-files.ts'
import { ignoredOnDisk } from './ignored-on-disk.ts'
import { IgnoredPaths, isBelow, isLocal } from './ignored-paths.ts'
import { bytesIn, type Content, TreeContents } from './tree-contents.ts'

export const WITHHELD = {
  ignored: 'The file is git-ignored, so its recorded content is never exported.',
  copy: 'The file has had the same content as a git-ignored file, so its recorded content is never exported.',
  outside: 'The file is outside the project, so its recorded content is never exported.',
  unchanged: 'The history did not change this file, so its recorded content is not exported.',
} as const
export type Withheld = keyof typeof WITHHELD

const TEMPORARY = /^(\/private)?(\/var)?\/(tmp|folders)\/|\/AppData\/Local\/Temp\//i

/** Content such as nothing, a newline or `{}` is the same in unrelated files, and holds no secret. */
const isTrivial = (bytes: Buffer): boolean => bytes.length < 16 && !/[\w\x80-\xff]/.test(bytes.toString('latin1'))

/** A transcript may not record line endings, so its content is compared as text. */
const textKey = (bytes: Buffer): string => sha256(decode(bytes).text)

function contentsIn(events: readonly DatedFileEvent[]): Buffer[] {
  return events.flatMap((event) => {
    try {
      const content = event.type === 'content' && event.content !== 'absent' && event.content()
      return content ? (content.bytes ?? Buffer.from(content.text)) : []
    } catch (error) {
      if (error instanceof Refusal) return []
      throw error
    }
  })
}

/** What needs a walk of the snapshots or the disk, and is therefore built only when a file is asked about. */
interface KnownContent {
  inTrees: TreeContents
  /** Whether an ignored file has these bytes on disk, or had them in a transcript. */
  isIgnoredElsewhere(bytes: Buffer): boolean
}

export class SharingRule {
  readonly #project: string | null
  readonly #host: Host
  readonly #evidence: FileEvidence
  readonly #ignored: IgnoredPaths
  readonly #events: Map<string, readonly DatedFileEvent[]>
  readonly #movesTo: Map<string, FileEvidence['moves']>
  readonly #findIfChanged: (path: string) => Promise<boolean>
  readonly #changed = new Map<string, boolean>()
  readonly #isPrivate = new Map<string, boolean>()
  readonly #pace = pacer()
  #known: Promise<KnownContent> | undefined

  /** `isChanged` tells whether the history changed a file, by its path as snapshots spell it. */
  constructor(
    project: string | null,
    evidence: FileEvidence,
    host: Host,
    isChanged: (path: string) => Promise<boolean>,
  ) {
    this.#findIfChanged = isChanged
    this.#project = project === null ? null : resolvePath(null, project)
    this.#host = host
    this.#evidence = evidence
    this.#ignored = new IgnoredPaths(project, evidence.trees, host)
    this.#movesTo = Map.groupBy(evidence.moves, ({ to }) => pathKey(to))
    this.#events = new Map(evidence.files.map(({ path, events }) => [pathKey(path), events]))
  }

  static async of(history: FileHistory, host: Host): Promise<SharingRule> {
    return new SharingRule(history.root, await history.evidence(), host, (path) => isChangedBy(history, path))
  }

  /** `path` is absolute or relative to the project, here and below. This reads no content but that of ignore rules. */
  isIgnored(path: string): boolean {
    return this.#ignored.has(resolvePath(this.#project, path))
  }

  async isChanged(path: string): Promise<boolean> {
    const isChanged = this.#changed.get(path) ?? (await this.#findIfChanged(path))
    this.#changed.set(path, isChanged)
    return isChanged
  }

  /** Why no version of the file may leave the machine, or undefined if they may. */
  async whyWithheld(path: string): Promise<Withheld | undefined> {
    const whole = resolvePath(this.#project, path)
    if (this.isOutside(whole)) return 'outside'
    if (this.#ignored.has(whole)) return 'ignored'
    return (await this.#comesFromIgnored(whole)) ? 'copy' : undefined
  }

  /** As `whyWithheld`, for both names of the pair. Its two sides are checked too, since they may be derived. */
  async whyPairIsWithheld(pair: FilePair | AuthoredPair): Promise<Withheld | undefined> {
    const { path, from = path, before, after } = pair
    const why = (await this.whyWithheld(path)) ?? ((await this.whyWithheld(from)) && 'copy')
    if (why) return why
    if (before?.isPrivate || after?.isPrivate) return 'ignored'
    if ('parts' in pair && pair.isOnlyInCommit) return 'unchanged'
    if ('parts' in pair ? isByOthers({ doer: doerOf(pair) }) : !(await this.isChanged(path))) return 'unchanged'
    const known = await this.#knownContent()
    for (const file of [before, after]) {
      const bytes = await bytesOf(file).catch(() => null)
      if (!bytes || isTrivial(bytes)) continue
      if (known.isIgnoredElsewhere(bytes)) return 'copy'
      for (const holder of known.inTrees.holdersOf(bytes)) if (await this.#comesFromIgnored(holder)) return 'copy'
    }
    return undefined
  }

  /** The content that the snapshots hold under this hash. */
  async contentOf(hash: string): Promise<Content | undefined> {
    return (await this.#knownContent()).inTrees.byHash.get(hash)
  }

  isOutside(path: string): boolean {
    return this.#project !== null && !isBelow(this.#project, resolvePath(this.#project, path))
  }

  /** The recorder flags all files outside the project. An agent's scratch copy of a project file is no secret. */
  #isSecret(path: string): boolean {
    const isScratch = this.#project !== null && TEMPORARY.test(path) && !isBelow(posix.dirname(this.#project), path)
    return !isScratch && this.#ignored.has(path)
  }

  /** Searches the files that had the same bytes as `start` or were moved to it, then theirs, for an ignored one. */
  async #comesFromIgnored(start: string): Promise<boolean> {
    const known = await this.#knownContent()
    const reached = new Set([start])
    const compared = new Set<Content>()
    const isFound = (path: string): boolean => this.#isPrivate.get(path) ?? this.#isSecret(path)
    const found = (): boolean => Boolean(this.#isPrivate.set(start, true))
    if (isFound(start)) return found()
    // A set's iterator reaches what is added on the way.
    for (const path of reached) {
      if (this.#isPrivate.get(path) === false) continue
      const related = [this.#sourcesOfMovesTo(path)]
      for (const bytes of this.#versionsOf(path, known.inTrees, compared)) {
        if (isTrivial(bytes)) continue
        if (known.isIgnoredElsewhere(bytes)) return found()
        related.push(known.inTrees.holdersOf(bytes))
        await this.#pace()
      }
      for (const other of related.flat()) {
        if (isFound(other)) return found()
        // Folders that were moved into each other would otherwise give ever longer paths.
        if (this.#events.has(pathKey(other)) || known.inTrees.versionsOf(other).length > 0) reached.add(other)
      }
    }
    for (const path of reached) this.#isPrivate.set(path, false)
    return false
  }

  /** Skips the content in `compared`, which grows. */
  *#versionsOf(path: string, inTrees: TreeContents, compared: Set<Content>): Generator<Buffer> {
    for (const content of inTrees.versionsOf(path)) {
      const bytes = compared.has(content) ? null : bytesIn(content)
      compared.add(content)
      if (bytes) yield bytes
    }
    // A long transcript shows a file very often. A copy shows in the first content, or in the last if it replaced one.
    const shown = (this.#events.get(pathKey(path)) ?? []).filter(
      (event) => event.type === 'content' && event.content !== 'absent',
    )
    yield* contentsIn(shown.filter((_, index) => index === 0 || index === shown.length - 1))
  }

  /** A file comes along when its folder is moved. */
  #sourcesOfMovesTo(path: string): string[] {
    return selfAndFolders(path).flatMap((target) =>
      (this.#movesTo.get(pathKey(target)) ?? []).map(({ from }) => from + path.slice(target.length)),
    )
  }

  #knownContent(): Promise<KnownContent> {
    this.#known ??= this.#findKnownContent()
    return this.#known
  }

  async #findKnownContent(): Promise<KnownContent> {
    const project = this.#project
    const isOnDisk = project !== null && isLocal(project) ? await ignoredOnDisk(normalize(project), this.#host) : null
    const texts = new Set<string>()
    for (const { path, events } of this.#evidence.files) {
      if (this.#isSecret(path)) for (const bytes of contentsIn(events)) texts.add(textKey(bytes))
      await this.#pace()
    }
    return {
      inTrees: await TreeContents.of(this.#evidence.trees),
      isIgnoredElsewhere: (bytes) => isOnDisk?.(bytes) || (texts.size > 0 && texts.has(textKey(bytes))),
    }
  }
}
