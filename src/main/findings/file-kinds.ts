// What a path's name says about its file. Paths may have either separator.
import { posix, win32 } from 'node:path'
import { isAtOrBelow } from '../files/reach.ts'

const SOURCE =
  /\.([cm]?[jt]sx?|vue|svelte|py|rb|go|rs|java|kt|scala|groovy|cs|fs|vb|swift|mm?|c|h|cc|cpp|cxx|hpp|php|exs?|erl|hs|ml|clj|dart|lua|zig)$/i
const TEST_NAME =
  /[._-](test|spec)s?\.\w+$|(^|\/)(test_[^/]*|tests?\.\w+)$|[a-z](Tests?|IT|Spec)\.(java|kt|scala|cs|swift|php)$/
const TEST_FOLDER = /(^|\/)(tests?|__tests__|specs?|e2e)\//i
const SAMPLE = /(^|[/._-])(fixtures?|testdata|mocks?|examples?|samples?|templates?)([/._-]|$)/i
const GENERATED_FOLDER =
  /(^|\/)(node_modules|dist|build|out|target|obj|coverage|test-results|playwright-report|__pycache__|__snapshots__|\.?venv|[^/]*\.egg-info|\.(\w+_)?cache|\.(next|nuxt|turbo|svelte-kit|gradle|tox|terraform|vite)|te?mp)(\/|$)/
const GENERATED_FILE =
  /\.(log|lock|lockb|pyc|o|class|tsbuildinfo|pid|tmp|swp|orig|rej)$|(^|\/)(package-lock\.json|pnpm-lock\.yaml|go\.sum|\.DS_Store|\.coverage)$/
/** The part of a path that is the system's folder for temporary files, and the name that follows it. */
const TEMPORARY =
  /^(?:(?:\/private)?\/(?:tmp|var\/tmp|var\/folders\/[^/]+\/[^/]+\/\w|dev|run\/user\/\d+)|.*\/AppData\/Local\/Temp)(\/[^/]+|$)/i
/** Where agents keep their plans, memories and other notes. Their settings are not among these. */
const AGENTS_NOTES =
  /\/\.(claude[^/]*|codex|gemini|copilot|pi\/agent|local\/share\/opencode)\/(plans?|projects|todos|tasks|teams|tmp|memories|agent-memory|sessions|session-state|tool-output)\//

const slashed = (path: string): string => path.replaceAll('\\', '/')

export const isSource = (path: string): boolean => SOURCE.test(path) && !isGenerated(path)

export const isTest = (path: string): boolean =>
  isSource(path) && (TEST_NAME.test(slashed(path)) || TEST_FOLDER.test(slashed(path)))

/** Tests, fixtures and examples, whose keys are made up. */
export const isSample = (path: string): boolean =>
  [TEST_NAME, TEST_FOLDER, SAMPLE].some((pattern) => pattern.test(slashed(path)))

/** Whether a build or a tool can make the file again. */
export const isGenerated = (path: string): boolean =>
  GENERATED_FILE.test(slashed(path)) || (isInProject(path) && GENERATED_FOLDER.test(path))

/** For a path as snapshots spell it. */
export function isInProject(path: string): boolean {
  return !win32.isAbsolute(path) && !/^(\.\.|~)(\/|$)/.test(posix.normalize(path))
}

/** For an absolute path. The neighbours of a project that is itself in a temporary folder are not scratch files. */
export function isScratch(path: string, root: string | null): boolean {
  const temporary = TEMPORARY.exec(path)?.[0]
  return AGENTS_NOTES.test(path) || (temporary !== undefined && !(root !== null && isAtOrBelow(root, temporary)))
}
