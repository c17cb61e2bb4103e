// The one interface through which every feature asks about a history's files. docs/internals/file-history.md explains
// how the answers are found.

import type { Scope } from '../../shared/changes.ts'
import type { HistoryNode } from '../../shared/model.ts'
import type { Coverage } from '../../shared/recording.ts'
import type { Side } from '../../shared/views.ts'
import type { HistoryTree } from '../history/tree.ts'
import type { WorkChanges } from './authors/authors.ts'
import type { WritingCall } from './authors/writing-calls.ts'
import type { FileEvidence } from './evidence.ts'
import type { ProjectGit } from './git/project-git.ts'
import type { FilePair } from './pairs.ts'
import type { Point } from './point.ts'
import type { Objection, Snapshot } from './snapshot.ts'

export type { Point }

export interface ScopeSpan {
  /** The scope in words, as the object of a sentence. */
  title: string
  from: Point
  to: Point
}

export interface FileHistory {
  readonly tree: HistoryTree
  /**
   * `stored`: the tool stores whole states. `derived`: states are worked out from file events and snapshots.
   * `calls`: no content is known, only which files the calls changed and the edits that they state.
   */
  readonly kind: 'stored' | 'derived' | 'calls'
  /** One or two sentences on what the source cannot know about files. */
  readonly caveat: string
  /** The folder that an in-place restore writes to, as recorded. Null where the user must choose one. */
  readonly root: string | null
  /** For a source without a `root`: the folder whose every subfolder is an agent's working copy of the project. */
  readonly worktrees: string | null
  /** The side of a node that is meant when the user names none. */
  readonly usualSide: Side

  span(scope: Scope): Promise<ScopeSpan>
  /** Null where nothing is recorded for the point. With `path`, as snapshots spell it, only that file is listed. */
  at(point: Point, path?: string): Promise<Snapshot | null>
  /** The files that differ between two points, and at least those too that a call wrote to but left as they were. */
  compare(from: Point, to: Point): Promise<FilePair[]>
  /**
   * What the work between two points changed, and what others changed meanwhile. The work includes the subagents and
   * background commands that it started, even where they end later. With `path`, only that file, and no blind spots.
   */
  changes(from: Point, to: Point, path?: string): Promise<WorkChanges>
  /** Only the `blindSpots` of `changes`. */
  blindSpots(from: Point, to: Point): Promise<WorkChanges['blindSpots']>
  /** The calls of the history and its subagents that can change files, in order. None where whole states are stored. */
  writingCalls(): Promise<WritingCall[]>
  /** Whether a call of the history or its subagents changed the file at any time. */
  wasChangedByAgent(path: string): Promise<boolean>
  /** False for a node whose files are always those of its parent. */
  mayChangeFiles(node: HistoryNode): boolean
  /** Whether the file had these bytes at any moment. */
  holds(path: string, bytes: Buffer): Promise<boolean>
  /**
   * No hook follows a call that was interrupted. If the history ends in one, this has the recorder take a snapshot of
   * the project as it is now, so that the call's effects are known.
   */
  recordOpenCall(): Promise<void>
  /** What the project's repository knows of the history. `folder` is where the project is now, if it has moved. */
  git(folder?: string | null): Promise<ProjectGit>
  evidence(): Promise<FileEvidence>
  /** Null where the recorder has no snapshot of the history. */
  coverage(): Promise<Coverage | null>
  /** Why a file on disk with these bytes must not be replaced, or null. */
  refuseTarget(current: Buffer): Objection | null
  /** A command to suggest once `target` has been restored, or null. */
  followUp(target: string): string[] | null
}
