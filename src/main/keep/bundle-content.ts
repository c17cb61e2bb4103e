// Applies the rule on what leaves the machine to the files that a bundle would hold.
import { join, posix } from 'node:path'
import type { LeftOutOfBundle } from '../../shared/keeping.ts'
import { codecOf } from '../codecs/index.ts'
import type { TreeSnapshot } from '../files/events.ts'
import type { FileEvidence } from '../files/evidence.ts'
import type { FileHistory } from '../files/file-history.ts'
import { pathKey, resolvePath, shownPath } from '../history/paths.ts'
import type { Host } from '../io/host.ts'
import { isChangedBy } from '../review/sharing/changed-files.ts'
import { SharingRule } from '../review/sharing/rule.ts'
import { LEFT_OUT_ROUTE, leftOutAt, leftOutText } from '../storage/git/left-out.ts'
import type { FileToCopy, GatheredFiles } from './gathering.ts'

export class BundleContent {
  /** The paths whose content is left out, by reason. It grows with each question. */
  readonly leftOut: Record<LeftOutOfBundle, Set<string>> = {
    withheld: new Set(),
    outside: new Set(),
    unchanged: new Set(),
  }
  /** It is asked by absolute paths. */
  readonly #rule: SharingRule
  readonly #withUnchanged: boolean

  private constructor(rule: SharingRule, withUnchanged: boolean) {
    this.#rule = rule
    this.#withUnchanged = withUnchanged
  }

  /** `histories` are those of a family, the ancestor first. `recorded` are all the snapshots of their recordings. */
  static async of(
    histories: readonly FileHistory[],
    recorded: readonly TreeSnapshot[],
    host: Host,
    withUnchanged: boolean,
  ): Promise<BundleContent> {
    const all: FileEvidence[] = []
    const changed = new Set<string>()
    for (const history of histories) {
      const evidence = await history.evidence()
      all.push(evidence)
      for (const key of evidence.changed) changed.add(key)
    }
    const [ancestor] = histories
    const project = ancestor?.root ?? null
    // A command after the last snapshot can change a file too.
    const pairs = ancestor && all[0]?.trees.length ? await ancestor.compare('start', 'end') : []
    for (const { path, change } of pairs) if (change) changed.add(pathKey(resolvePath(project, path)))
    const trees = [...recorded, ...all.flatMap((evidence) => evidence.trees)]
    // Relatives usually share one event log, and so repeat each other's files.
    const files = new Map(all.toReversed().flatMap((each) => each.files.map((file) => [file.path, file] as const)))
    const evidence = { trees, files: [...files.values()], moves: all.flatMap(({ moves }) => moves), changed: [] }
    // Finding a change's author is slow, so it is tried only for the few files that changed at all.
    const isChanged = async (path: string): Promise<boolean> =>
      ancestor !== undefined && changed.has(pathKey(path)) && isChangedBy(ancestor, shownPath(project, path))
    return new BundleContent(new SharingRule(project, evidence, host, isChanged), withUnchanged)
  }

  /** Why the recorded content of the file at this absolute path stays out, or undefined if it goes in. */
  async whyLeftOut(path: string): Promise<LeftOutOfBundle | undefined> {
    const why = await this.#reasonFor(path)
    if (why) this.leftOut[why].add(path)
    return why
  }

  /** The gathered files without the tool's snapshots of what is left out, and with the list of those. */
  async filter({ originals, family }: GatheredFiles): Promise<FileToCopy[]> {
    const isWithheld = async (path: string, isReported = false): Promise<boolean> =>
      (await (isReported ? this.whyLeftOut(path) : this.#reasonFor(path))) !== undefined
    const refs = family.map(({ ref }) => ref)
    const redacted = (await codecOf(family[0].ref).redactedFilesOf?.(refs, isWithheld)) ?? []
    const replacements = new Map(redacted.map((extract) => [extract.path, extract]))
    const leftOut = leftOutAt(family[0].ref.path)
    const kept: FileToCopy[] = []
    for (const original of originals) {
      const { projectBlob, path } = original
      const why = projectBlob && (await this.#whyBlobIsLeftOut(projectBlob, leftOut.get(projectBlob)))
      if (why) leftOut.set(projectBlob, why)
      else kept.push({ ...original, ...replacements.get(path) })
    }
    if (leftOut.size === 0) return kept
    return [
      ...kept,
      { path: join('/', LEFT_OUT_ROUTE), make: () => Buffer.from(leftOutText(leftOut)), mtime: Date.now() },
    ]
  }

  async #reasonFor(path: string): Promise<LeftOutOfBundle | undefined> {
    if (this.#rule.isOutside(path)) return 'outside'
    if (this.#rule.isIgnored(path)) return 'withheld'
    if (!this.#withUnchanged && !(await this.#rule.isChanged(path))) return 'unchanged'
    return (await this.#rule.whyWithheld(path)) && 'withheld'
  }

  /**
   * Several paths can have one blob, which goes in if any of them may. `earlier` is why the bundle that this one is made
   * from left it out.
   */
  async #whyBlobIsLeftOut(oid: string, earlier: LeftOutOfBundle | undefined): Promise<LeftOutOfBundle | undefined> {
    const paths = [...((await this.#rule.contentOf(oid))?.paths ?? [])]
    const reasons: (LeftOutOfBundle | undefined)[] = []
    for (const path of paths) {
      // Without .gitattributes, a reader would take a converted or filtered blob for the file's own bytes.
      const isNeeded = posix.basename(path) === '.gitattributes' && !this.#rule.isIgnored(path)
      reasons.push(earlier ?? (isNeeded ? undefined : await this.#reasonFor(path)))
    }
    if (reasons.includes(undefined)) return undefined
    for (const [index, path] of paths.entries()) this.leftOut[reasons[index] as LeftOutOfBundle].add(path)
    return reasons[0] ?? 'unchanged'
  }
}
