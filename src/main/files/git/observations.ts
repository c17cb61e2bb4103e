// The committed versions of a file that the history confirms, as observations among the file's own events.
//
// Git shows what was staged, and the disk may have held other work. So a version counts only in two cases:
//
//   1. The run committed it, having staged the whole file with nothing changing it in between. If a hook ran, which may
//      have rewritten the file, the file's own events must lead to that version too.
//   2. It was checked out during the run, and the file's first edits lead from it to exactly the next known content.

import { pathKey, shownPath } from '../../history/paths.ts'
import { HASH_BYTES } from '../../storage/git/object.ts'
import { mayHideChanges } from '../../storage/git/worktree/index-file.ts'
import { Derivations, type Derived } from '../derivations.ts'
import { riskOf } from '../event-index.ts'
import type { EventBatch, EventLog, TickSpan } from '../event-log.ts'
import { type Dated, type DatedFileEvent, type EventOrigin, type FullContent, RISK } from '../events.ts'
import { resolveInterval } from '../resolution.ts'
import { decode } from '../text-form.ts'
import { mayBeConverted } from '../trees/lookup.ts'
import type { ShellCall } from './calls.ts'
import type { CommittedFiles } from './committed-files.ts'
import type { RunInGit } from './run-commits.ts'
import { ALL_TRACKED, covers, type Staging, stagingOf } from './staging.ts'

/** A larger commit holds generated or imported files. Only those that the history names are looked at. */
const MOST_UNNAMED = 200
/** How many checked-out versions of a file are tried as the base of its first edit. */
const MOST_BASES = 5
/** How often a file is derived again after dropping the observations that its events do not confirm. */
const MOST_ROUNDS = 4

type Observation = Dated<FullContent>
type PlacedCall = { batch: EventBatch } & TickSpan

interface StagedCommit extends Staging {
  hash: string
  paths: ReadonlySet<string>
  place: PlacedCall
}

export class GitObservations {
  readonly #log: EventLog
  readonly #root: string
  readonly #files: CommittedFiles
  readonly #heads: readonly string[]
  readonly #commits: StagedCommit[] = []
  #mayHideChanges: boolean | undefined
  #places: Map<string, number[]> | undefined

  private constructor(log: EventLog, root: string, files: CommittedFiles, heads: readonly string[]) {
    this.#log = log
    this.#root = root
    this.#files = files
    this.#heads = heads
  }

  /** `heads` are the commits that were checked out during the run. */
  static async of(
    log: EventLog,
    root: string,
    files: CommittedFiles,
    run: RunInGit,
    heads: readonly string[],
  ): Promise<GitObservations> {
    const observations = new GitObservations(log, root, files, heads)
    for (const [index, { commit, call, isPlainCommit }] of run.commits.entries()) {
      const commits = call.git.filter(({ action }) => action === 'commit').length
      // Only a call's last commit is used, and only if each `git commit` in that call made one.
      const isLast = run.commits[index + 1]?.call !== call && run.commits[index - commits + 1]?.call === call
      const place = isPlainCommit && isLast && observations.#placeOf(call)
      const staging = place && stagingOf([...call.earlier, call], root)
      const object = staging && (await files.checkout.commit(commit.hash))
      const paths = object && (await files.changedBy(object))
      if (place && staging && paths)
        observations.#commits.push({ ...staging, hash: commit.hash, paths: new Set(paths), place })
    }
    return observations
  }

  /** The files that the run committed, which its other records may never name. */
  get paths(): string[] {
    return this.#commits.flatMap(({ paths }) => (paths.size > MOST_UNNAMED ? [] : [...paths]))
  }

  /** The file's derivation with git's observations. `plain` is that without them, and `path` is absolute. */
  async derive(path: string, plain: Derived): Promise<Derived> {
    const { index } = this.#log
    const key = pathKey(path)
    const derive = (observations: readonly Observation[]): Promise<Derived> =>
      new Derivations(index, new Map([[key, observations]])).of(key, path)
    const { sure, tentative } = await this.#committed(path, plain)
    const all = [...sure, ...tentative]
    const base = await this.#base(path, plain, all, derive)
    let kept = base ? [base, ...all] : all
    for (let round = 0; round < MOST_ROUNDS && kept.length > 0; round++) {
      const derived = await derive(kept)
      const confirmed = new Set(derived.intervals.map(({ confirmedAt }) => confirmedAt))
      const unconfirmed = tentative.filter((each) => kept.includes(each) && !confirmed.has(each.at))
      if (unconfirmed.length === 0) return derived
      // A later one may have been confirmed only through an earlier one that is now dropped.
      kept = kept.filter((each) => !unconfirmed.includes(each))
    }
    return sure.length > 0 ? derive(sure) : plain
  }

  /** The file's versions in the run's commits. A `tentative` one counts only if the file's events lead to it. */
  async #committed(path: string, plain: Derived): Promise<Record<'sure' | 'tentative', Observation[]>> {
    const { index } = this.#log
    const name = shownPath(this.#root, path)
    const findWrite = index.possibleWritesTo(pathKey(path))
    const events = index.eventsOf(pathKey(path))
    const found: Record<'sure' | 'tentative', Observation[]> = { sure: [], tentative: [] }
    for (const [position, { hash, paths, place, staged, writesFirst }] of this.#commits.entries()) {
      // A commit of all tracked files also shows those that it left as they were. That matters before they are changed.
      const next = this.#commits[position + 1]?.place.after ?? Infinity
      const changesNext = (): boolean =>
        riskOf(findWrite(place.after, next)) >= RISK.named || events.some(({ at }) => at > place.after && at <= next)
      const staging = paths.has(name)
        ? staged.findLast((each) => covers(each, path))
        : staged.findLast((each) => each.paths.includes(ALL_TRACKED) && changesNext() && this.#gitSeesEveryChange())
      const stagedAt = staging && Math.min(this.#placeOf(staging.call)?.after ?? Number.NaN, place.before)
      if (stagedAt === undefined || !(stagedAt <= place.before)) continue
      const isChangedSince = events.some(({ type, at }) => type === 'change' && at > stagedAt && at <= place.before)
      if (isChangedSince || findWrite(stagedAt, place.before)) continue

      const { batch } = place
      const isAlone =
        !batch.run?.overlaps && !batch.run?.isBackground && !batch.events?.some((event) => 'why' in event && event.why)
      const isSure = isAlone && !this.#files.conversions.hasHooks
      // Without hooks the commit changes no file, so the version holds on both sides of it.
      const ticks = [...(writesFirst ? [] : [place.before]), ...(isSure ? [place.after] : [])]
      if (ticks.every((tick) => this.#isKnown(plain, path, tick))) continue
      const observation = await this.#observation(hash, path, batch.by)
      if (observation)
        found[isSure ? 'sure' : 'tentative'].push(
          ...ticks.map((at) => ({ ...observation, at, isCommitted: paths.has(name) })),
        )
    }
    return found
  }

  /** False if a file is marked `assume-unchanged` or `skip-worktree`, so that `git add` would skip it. */
  #gitSeesEveryChange(): boolean {
    this.#mayHideChanges ??= mayHideChanges(this.#files.checkout.gitFolder, HASH_BYTES)
    return !this.#mayHideChanges
  }

  #isKnown({ intervals }: Derived, path: string, tick: number): boolean {
    const { index } = this.#log
    const context = { findWrite: index.possibleWritesTo(pathKey(path)), isOneStep: index.isOneStep.bind(index) }
    const interval = intervals.findLast(({ from }) => from <= tick)
    const resolution = interval && resolveInterval(interval, tick, context)
    return Boolean(resolution?.candidate && !resolution.doubt && !resolution.isReplayed)
  }

  /** The one committed version from which the file's first edits lead to its first known content. */
  async #base(
    path: string,
    plain: Derived,
    committed: readonly Observation[],
    derive: (observations: readonly Observation[]) => Promise<Derived>,
  ): Promise<Observation | undefined> {
    const { index } = this.#log
    const events = index.eventsOf(pathKey(path))
    const seenAt = Math.min(
      events.find(({ type }) => type === 'content')?.at ?? Infinity,
      ...committed.map(({ at }) => at),
    )
    const first = events.find((event: DatedFileEvent) => event.type === 'change')
    if (first?.type !== 'change' || !first.edit || seenAt < first.at || seenAt === Infinity) return undefined
    const at = first.at - 1
    if (this.#isKnown(plain, path, at) || riskOf(index.possibleWritesTo(pathKey(path))(at, seenAt)) >= RISK.named)
      return undefined

    const versions = new Map<string | undefined, string>()
    for (const commit of this.#heads)
      versions.set((await this.#files.entry(commit, shownPath(this.#root, path)))?.oid, commit)
    const confirmed: Observation[] = []
    for (const commit of versions.values().take(MOST_BASES)) {
      const observation = await this.#observation(commit, path, first.by)
      if (!observation) continue
      const base = { ...observation, at }
      const { intervals } = await derive([base, ...committed])
      if (intervals.findLast(({ from }) => from <= at)?.confirmedAt === seenAt) confirmed.push(base)
    }
    return confirmed.length === 1 ? confirmed[0] : undefined
  }

  async #observation(commit: string, path: string, by: EventOrigin): Promise<Omit<Observation, 'at'> | undefined> {
    const file = await this.#files.file(commit, shownPath(this.#root, path))
    if (file?.kind !== 'file') return undefined
    const stored = decode(await file.read())
    const isConverted = file.readLike !== undefined && mayBeConverted(stored)
    return {
      type: 'content',
      path,
      by: { ...by, isCommand: true },
      content: () => (isConverted ? { text: stored.text, bom: stored.bom } : stored),
      recorded: isConverted ? undefined : { name: `commit ${file.version}`, mode: () => file.mode },
    }
  }

  /** A call's batch is found by the call's id, or else as the only command of its step. */
  #placeOf({ actor, record, id }: ShellCall): PlacedCall | undefined {
    const { batches, batchTicks } = this.#log
    if (!this.#places) {
      this.#places = new Map()
      for (const [position, { by, call, moments = [], run }] of batches.entries()) {
        for (const name of run ? new Set([by.record, call ?? by.record, ...moments]) : [])
          this.#places.set(`${by.actor} ${name}`, [...(this.#places.get(`${by.actor} ${name}`) ?? []), position])
      }
    }
    const positions = this.#places.get(`${actor} ${id}`) ?? this.#places.get(`${actor} ${record}`) ?? []
    const [position] = positions
    if (position === undefined || positions.length > 1) return undefined
    return { batch: batches[position] as EventBatch, ...(batchTicks[position] as TickSpan) }
  }
}
