// The schemas that validate the arguments of each IPC call. A call that is not listed here cannot be made.
import * as z from 'zod/mini'
import type { Calls, DesktopCalls, EngineCalls } from '../../shared/ipc.ts'
import { TASKS } from '../../shared/library.ts'
import { NODE_KINDS, STATUSES } from '../../shared/model.ts'
import { EXPORT_FORMATS, SWITCHES, THEMES } from '../../shared/preferences.ts'
import { RESOLUTIONS } from '../../shared/restore.ts'
import { LANDMARKS } from '../../shared/views.ts'

type Schemas<Api extends Partial<Calls>> = {
  [Name in keyof Api]: Api[Name] extends (...args: infer Args) => unknown ? z.ZodMiniType<Args> : never
}

const MOST_PER_PAGE = 500

const text = z.string()
const flag = z.boolean()
const key = z.string().check(z.regex(/^[0-9a-f]{20}$/))
const index = z.int().check(z.gte(0))
const none = z.tuple([])
const forkId = z.string().check(z.regex(/^[0-9a-f]{12}$/))
const bisectRange = z.partial(z.object({ good: text, bad: text }))
const side = z.enum(['before', 'after'])
const range = z.object({ leaf: text, from: index, to: index })
const moment = z.object({ node: text, side })
const compareTarget = z.object({ from: moment, to: z.union([moment, z.literal('disk')]), inChosenFolder: flag })
const scope = z.union([
  z.object({ of: z.literal('history') }),
  z.object({ of: z.enum(['turn', 'step', 'node', 'since']), node: text }),
  z.object({ of: z.literal('range'), range }),
  z.object({ of: z.literal('commit'), hash: text, node: text }),
])
const conflictChoice = z.object({ path: z.optional(text), number: z.optional(index), resolution: z.enum(RESOLUTIONS) })
const destination = z.union([
  z.object({ moment: text }),
  z.object({ row: z.int() }),
  z.object({ position: z.int() }),
  z.object({ x: z.number() }),
  z.object({ landmark: z.enum(LANDMARKS), from: index, direction: z.literal([1, -1]) }),
])
const filter = z.partial(
  z.object({
    project: text,
    source: text,
    status: z.enum(STATUSES),
    kind: z.enum(NODE_KINDS),
    since: z.number(),
    until: z.number(),
    typed: flag,
  }),
)
const rate = z.number().check(z.gte(0))
const price = z.object({
  input: rate,
  output: rate,
  cacheRead: z.optional(rate),
  cacheWrite: z.optional(rate),
  fast: z.optional(rate),
})
const comment = z.object({
  id: text,
  path: text,
  side,
  from: z.nullable(index),
  to: z.nullable(index),
  quote: z.array(text),
  text,
  time: z.number(),
  resolved: z.optional(z.literal(true)),
})
const notesChange = z.partial(
  z.object({
    starred: flag,
    name: text,
    note: text,
    bookmark: z.object({ node: text, text: z.nullable(text) }),
    comments: z.array(comment),
    removedComment: text,
    viewed: z.object({ change: z.object({ path: text, before: text, after: text }), isOn: flag }),
    reviewedUpTo: text,
  }),
)
const fileTarget = z.object({
  path: text,
  key: z.optional(key),
  line: z.optional(z.int().check(z.gte(1))),
  text: z.optional(text),
})
const step = z.object({ source: text, id: text, node: z.optional(text), key: z.optional(key) })

export const ENGINE_ARGUMENTS: Schemas<EngineCalls> = {
  library: none,
  cancel: z.tuple([z.enum(TASKS)]),
  search: z.tuple([index, text, filter]),
  fileBlame: z.tuple([key, text]),
  fileLog: z.tuple([z.object({ path: text, key: z.optional(key) })]),
  changedPaths: none,
  runSummary: z.tuple([key]),
  findings: z.tuple([key]),
  usage: none,
  setPrice: z.tuple([text, price]),
  openHistory: z.tuple([key]),
  historyCost: z.tuple([key]),
  costCauses: z.tuple([key]),
  seek: z.tuple([key, z.nullable(text), destination]),
  rows: z.tuple([key, index, index.check(z.lte(MOST_PER_PAGE)), z.nullable(range)]),
  timeline: z.tuple([key, text, z.number(), z.nullable(z.number()), z.number().check(z.gte(1), z.lte(20_000))]),
  conversation: z.tuple([key, range.check(z.refine(({ from, to }) => to - from <= MOST_PER_PAGE)), flag]),
  outline: z.tuple([key, text]),
  content: z.tuple([key, text, flag]),
  raw: z.tuple([key, text]),
  greenToRed: z.tuple([key, text]),
  stopTail: z.tuple([key]),
  diagnostics: z.tuple([key, z.nullable(range), z.union([z.object({ start: index }), z.object({ row: index })])]),
  find: z.tuple([key, text, flag]),
  replay: z.tuple([key, text]),
  replayMarks: z.tuple([key, z.array(text).check(z.maxLength(MOST_PER_PAGE))]),
  verify: z.tuple([key]),
  files: z.tuple([key, text, side]),
  file: z.tuple([key, text, side, text, flag]),
  linesBeforeStep: z.tuple([key, text, text]),
  blame: z.tuple([key, text, side, text]),
  compare: z.tuple([key, compareTarget]),
  compareFile: z.tuple([key, compareTarget, text, flag]),
  changes: z.tuple([key, scope]),
  fileChanges: z.tuple([key, scope, text, flag]),
  linesBeforeChange: z.tuple([key, scope, text]),
  hunkOrigins: z.tuple([key, scope, text]),
  reviewState: z.tuple([key, scope]),
  reviewPrompt: z.tuple([key]),
  gitStatus: z.tuple([key, flag]),
  commitPlaces: z.tuple([key, text]),
  revertedChanges: z.tuple([key, scope]),
  changeCounts: z.tuple([key, z.array(text).check(z.maxLength(MOST_PER_PAGE))]),
  fullPath: z.tuple([fileTarget]),
  projectFolder: z.tuple([key]),
  planRestore: z.tuple([
    key,
    z.object({ moment: text, side, files: z.array(text), onlyChanged: z.optional(flag), inChosenFolder: flag }),
  ]),
  planRevert: z.tuple([
    key,
    z.object({ scope, files: z.array(text), part: z.optional(index), choices: z.optional(z.array(conflictChoice)) }),
    flag,
  ]),
  planPutBack: z.tuple([key]),
  planFromJournal: z.tuple([text, z.enum(['undo', 'finish'])]),
  planDiff: z.tuple([index, text, flag]),
  linesBeforePlan: z.tuple([index, text]),
  applyPlan: z.tuple([index, z.array(text)]),
  pastRestores: none,
  planFork: z.tuple([key, z.object({ node: text, branch: z.optional(text), inChosenFolder: flag })]),
  applyFork: z.tuple([index]),
  forks: none,
  forkCommand: z.tuple([forkId, text]),
  forkSummary: z.tuple([forkId, text]),
  planForkRemoval: z.tuple([forkId]),
  removeFork: z.tuple([forkId]),
  compareAttempts: z.tuple([key]),
  attemptDiff: z.tuple([key, text, flag]),
  suggestBisect: z.tuple([key, z.object({ bad: text, good: z.optional(text), command: z.optional(text) })]),
  planBisect: z.tuple([key, bisectRange]),
  recorderStatus: none,
  planRecorder: z.tuple([flag, z.array(text)]),
  applyRecorder: none,
  setRecorderLimits: z.tuple([z.object({ days: z.int().check(z.gte(1)), gigabytes: z.number().check(z.gt(0)) })]),
  coverage: z.tuple([key]),
  whyUnrecorded: z.tuple([key]),
  recorderFaults: none,
  keepOffer: none,
  setAutoKeep: z.tuple([flag]),
  keep: z.tuple([z.nullable(key)]),
  keptCopies: z.tuple([key]),
  storage: none,
  changeNotes: z.tuple([key, notesChange]),
  planForget: z.tuple([key]),
  forget: z.tuple([key]),
  planBundle: z.tuple([key, flag]),
}

export const DESKTOP_ARGUMENTS: Schemas<DesktopCalls> = {
  start: none,
  lastListed: none,
  chooseAndOpen: z.tuple([z.enum(['folder', 'file'])]),
  openExample: none,
  forgetPlace: z.tuple([text]),
  rememberPlaceAgain: none,
  chooseFolder: z.tuple([key]),
  chooseForkFolder: z.tuple([key]),
  openForkInTerminal: z.tuple([forkId, text]),
  bisect: z.tuple([key, bisectRange, text]),
  exportHistory: z.tuple([
    key,
    z.object({
      format: z.enum(EXPORT_FORMATS),
      branch: z.nullable(text),
      range: z.optional(range),
      withoutChildren: z.optional(flag),
      maskSecrets: flag,
    }),
  ]),
  savePatch: z.tuple([key, scope]),
  saveBundle: z.tuple([key]),
  openOtherCopy: z.tuple([key, z.number()]),
  reveal: z.tuple([key]),
  editors: none,
  chooseEditor: z.tuple([z.object({ id: text, command: z.optional(text) })]),
  openInEditor: z.tuple([fileTarget]),
  revealFile: z.tuple([fileTarget]),
  showSaved: z.tuple([z.enum(['open', 'reveal'])]),
  notify: z.tuple([text, text, step]),
  rememberSwitch: z.tuple([z.enum(SWITCHES), flag]),
  rememberSeen: z.tuple([
    z.object({ upTo: z.number(), since: z.optional(z.number()), histories: z.record(text, z.number()) }),
  ]),
  rememberDismissed: z.tuple([text, z.array(text)]),
  copy: z.tuple([text]),
  openLink: z.tuple([z.url({ protocol: /^https?$/ })]),
  setTheme: z.tuple([z.enum(THEMES)]),
  zoom: z.tuple([z.literal([-1, 0, 1])]),
  rememberPane: z.tuple([z.string().check(z.regex(/^[a-z]{1,20}$/)), z.number().check(z.gte(0), z.lte(100))]),
  rememberViewOptions: z.tuple([
    z.partial(
      z.object({ hiddenPanes: z.array(text), diffLayout: text, speed: z.number(), source: text, status: text }),
    ),
  ]),
  rememberView: z.tuple([z.partial(z.object({ step, page: text, steps: text, inspector: text }))]),
}

export const DROPPED_PATHS = z.array(text)
