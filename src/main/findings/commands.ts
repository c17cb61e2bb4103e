// What a run's commands do, as far as their text says.
import { mayRunTests } from '../../shared/test-runs.ts'
import type { Write } from '../files/authors/writing-calls.ts'
import { RISK } from '../files/events.ts'
import { isAtOrBelow, mayReach, mayReachInto } from '../files/reach.ts'
import { simpleCommandsIn } from '../files/shell/simple-commands.ts'
import { resolvedIn } from '../history/paths.ts'
import type { Command, Step, Steps } from './steps.ts'

const TEST_WORD =
  /^(?:(?:\S*[:/_-])?(?:tests?|e2e|ci|validate|verify)(?:[:._-]\S*)?|pytest|unittest|jest|vitest|mocha|rspec|phpunit|ctest|tox|nox|gotestsum|nextest|bats)$/
const LAUNCHER =
  /^(?:npm|npx|pnpm|yarn|bunx?|deno|node|python[\d.]*|uv|poetry|cargo|go|make|just|mise|task|mvnw?|gradlew?|dotnet|swift|mix|rake|bundle|turbo|nx|(?:ba|z)?sh)$/
/** Commands that may save a copy of uncommitted work. */
const MAY_SAVE = /\bgit (?:stash|commit|add)\b|\bgit diff\b[^|;&\n]{0,200}(?<!2)>|\b(?:tar|zip|rsync)\b/

export const maySave = ({ text }: Command): boolean => MAY_SAVE.test(text)

/** Whether the command runs tests, even if its output has no summary, as behind `| grep FAIL`. */
export function isMeantToTest({ text, tests }: Command): boolean {
  if (tests) return true
  if (!mayRunTests({ name: '', command: text })) return false
  return simpleCommandsIn(text).some(
    ({ argv: [program = '', ...args] }) =>
      (program !== 'test' && TEST_WORD.test(program)) ||
      (LAUNCHER.test(program) &&
        args.some((word) => TEST_WORD.test(word) || (word === 'check' && program !== 'cargo'))),
  )
}

/** The arguments of each `git ACTION` in the command. */
export function gitArguments({ text }: Command, action: RegExp): string[][] {
  if (!text.includes('git')) return []
  return simpleCommandsIn(text).flatMap(({ argv: [program, name = '', ...args] }) =>
    program === 'git' && action.test(name) ? [args] : [],
  )
}

/** Paths in git's output are relative to its working folder, and a reset elsewhere is another repository's. */
export function runsInProject({ text }: Command, root: string): boolean {
  return simpleCommandsIn(text).every(
    ({ argv: [program, folder = '~'] }) => program !== 'cd' || resolvedIn(root, folder) === root,
  )
}

/** Whether the command puts a tracked file back as it was committed. `path` is absolute. */
export function discards(command: Command, { writes }: Step, path: string, root: string): boolean {
  const all = gitArguments(command, /^(reset|checkout|switch|restore)$/)
  if (all.length === 0 || !command.hasRun || command.failed) return false
  const isForced = (args: string[]): boolean =>
    !args.includes('--') && args.some((word) => /^(--hard|-f|--force|--discard-changes)$/.test(word))
  if (all.some(isForced)) return runsInProject(command, root)
  // The step's writes do not say which of its programs made them, so the file must be named as git's operand too.
  const operands = gitArguments(command, /^(checkout|restore)$/).flat()
  const isNamed = operands.some((word) => word === '.' || `${path}/`.includes(`/${word.replace(/^\.?\/|\/$/g, '')}/`))
  const reaches = (write: Write): boolean =>
    write.type === 'possible-write' && write.path !== '' && write.risk === RISK.likely && mayReach(write, path)
  return isNamed && writes.some(reaches)
}

/** Tests and git's hooks can write anywhere, but hardly ever write a file that someone would miss. */
function isHarmless(command: Command): boolean {
  const isGit = ({ argv }: { argv: string[] }): boolean => /^(git (commit|push)|cd |echo )/.test(argv.join(' '))
  return isMeantToTest(command) || simpleCommandsIn(command.text).every(isGit)
}

/** A subagent whose records are missing may have written any file. */
export function followsLostSubagent({ all, withLostSubagents }: Steps, step: Step): boolean {
  return all.slice(0, all.indexOf(step)).some(({ node }) => withLostSubagents.has(node))
}

const harmlessSteps = new WeakMap<Step, boolean>()

function mayWrite(step: Step, path: string): boolean {
  return step.writes.some((write) => {
    if (write.type !== 'possible-write') return isAtOrBelow(write.path, path)
    if (!mayReachInto(write, path)) return false
    if (!harmlessSteps.has(step)) harmlessSteps.set(step, step.commands.length > 0 && step.commands.every(isHarmless))
    return write.risk === RISK.likely || !harmlessSteps.get(step)
  })
}

/** For each path that was asked about, the index of the first step that may have written it. */
const firstWriters = new WeakMap<Steps, Map<string, number>>()

/** Whether anything that the agent did before `until` can have written the file or folder. `path` is absolute. */
export function mayHaveWritten(steps: Steps, path: string, until: Step): boolean {
  const byPath = firstWriters.get(steps) ?? new Map<string, number>()
  const first = byPath.get(path) ?? steps.all.findIndex((step) => mayWrite(step, path))
  firstWriters.set(steps, byPath.set(path, first))
  return (first >= 0 && first < steps.all.indexOf(until)) || followsLostSubagent(steps, until)
}
