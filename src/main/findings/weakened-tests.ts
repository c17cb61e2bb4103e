// `tests-weakened`: tests that were there before the run were deleted or skipped, or lost assertions.
import { type DiffLine, hunksIn } from '../../shared/diff.ts'
import type { Finding } from '../../shared/findings.ts'
import { counted } from '../../shared/format.ts'
import type { AuthoredPair } from '../files/authors/authors.ts'
import { isInProject, isSource, isTest } from './file-kinds.ts'
import { agentsLinesOf, hasAgentsPart, nodesChanging, type Run, textsOf } from './run.ts'

const TEST =
  /^\s*(?:[xf]?(?:it|test|specify)(?:\.\w+)*(?:\(| ["'])|(?:async )?def test|func (?:Test|test)[A-Z_]|#\[(?:\w+::)?(?:rs)?test\b|@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test|TestMethod)\b|TEST(?:_[FP])?\()/
const NOT_A_TEST = /^\s*test\.(?:describe|before|after|use|step|set|slow|info|extend)/
const ASSERTION =
  /^\s*(?:await |return )?(?:expect(?:\.\w+)?\(|assert|(?:self|Assert|Assertions|t|\$this)(?:\.|->)(?:assert|Assert|Error|Fatal)|(?:Assert|require)\.[A-Z]|XCTAssert|(?:EXPECT|ASSERT)_\w+\()/
/** Marks that skip a test always. `skipif` and its like depend on the machine. */
const SKIP =
  /^\s*(?:(?:it|test|describe|suite|context)(?:\.describe)?\.(?:skip|todo|fixme)(?:\.each|\(\s*['"`]|\($)|x(?:it|test|describe)\b|@(?:pytest\.mark|unittest)\.(?:skip|xfail|expectedFailure)\b|#\[ignore\b|@(?:Disabled|Ignore)\b|\[(?:Ignore\b|(?:Fact|Theory)\(Skip))|^\s*(?:it|test)\(.*\{ ?skip: (?:true|['"`])|^\tt\.Skip(?:f|Now)?\(/

const CHECKS_NOTHING = /^\s*(?:$|\/\/|#|\/?\*|pass$|(?:expect|assert[\w.!]*)[( ](?:true|True|1)\b)/

/** In Go, this is how a test gives up when its set-up fails. */
const SET_UP_CHECK = /Fatalf?\(.*\berr\b|NoError\(/
const MOST_ADDED_LINES = 5

const isAssertion = (line: string): boolean =>
  ASSERTION.test(line) && !CHECKS_NOTHING.test(line) && !SET_UP_CHECK.test(line)
const isTestLine = (line: string): boolean => TEST.test(line) && !NOT_A_TEST.test(line)
/** A test that is skipped keeps its title, and one that is moved or reformatted keeps its text. */
const keyOf = (line: string): string => line.replace(/[\s,;'"`]/g, '')

interface Candidate {
  pair: AuthoredPair
  lines: DiffLine[]
}

/** Skips that were added to a test that existed. A new test that starts out skipped weakens nothing. */
function skipsIn(lines: readonly DiffLine[]): number {
  const titles = new Set(textsOf(lines, 'removed').map((line) => /\(\s*(['"`])(.*?)\1/.exec(line)?.[2]))
  const kept = lines.filter(({ type }) => type !== 'removed')
  const added = kept.filter(({ type, text }, index) => {
    if (type !== 'added' || !SKIP.test(text)) return false
    if (/^\s*[@#[]/.test(text))
      return kept.slice(index + 1).find((line) => !/^\s*[@#[]/.test(line.text))?.type !== 'added'
    if (text.startsWith('\tt.'))
      return kept.slice(0, index).findLast((line) => line.text.startsWith('func '))?.type !== 'added'
    return titles.has(/\(\s*(['"`])(.*?)\1/.exec(text)?.[2])
  })
  return added.length - textsOf(lines, 'removed').filter((line) => SKIP.test(line)).length
}

/** How many more such lines the file lost than it gained, not counting those that turn up in another file. */
function netLoss(own: Candidate, all: readonly Candidate[], matches: (line: string) => boolean): number {
  const removed = textsOf(own.lines, 'removed').filter(matches)
  if (removed.length === 0) return 0
  const elsewhere = new Set(
    all.flatMap(({ pair, lines }) => (pair === own.pair ? [] : textsOf(lines, 'added').filter(matches).map(keyOf))),
  )
  return (
    removed.filter((line) => !elsewhere.has(keyOf(line))).length - textsOf(own.lines, 'added').filter(matches).length
  )
}

/**
 * Assertions that were taken out with nothing in their place but comments or `assert True`. Where a file gained code
 * too, its tests were usually rewritten, and a count of their assertions says little.
 */
function droppedAssertions(lines: readonly DiffLine[]): number {
  const gainsCode = (some: readonly DiffLine[]): string[] =>
    textsOf(some, 'added').filter((text) => !CHECKS_NOTHING.test(text))
  if (gainsCode(lines).length > MOST_ADDED_LINES) return 0
  const removals = hunksIn(lines).filter((hunk) => gainsCode(hunk).length === 0)
  return textsOf(removals.flat(), 'removed').filter(isAssertion).length
}

/** A file of unknown content may have been written again under another name, or have been the agent's own. */
function wasDeletedUnseen({ path, calls }: AuthoredPair, all: readonly Candidate[]): boolean {
  const isNew = ({ pair }: Candidate): boolean => pair.change !== 'deleted' && !pair.exists.before
  return isTest(path) && calls().length === 1 && calls()[0]?.isCertain === true && !all.some(isNew)
}

function weakeningOf(own: Candidate, all: readonly Candidate[]): string | undefined {
  const { path, change, unknown } = own.pair
  const wasMoved = all.some(({ pair }) => pair.unknown && pair.calls().some(({ movedFrom }) => movedFrom === path))
  if (change === 'added' || wasMoved) return undefined
  if (change === 'deleted' && unknown) return wasDeletedUnseen(own.pair, all) ? `${path} was deleted.` : undefined
  const skips = skipsIn(own.lines)
  if (skips > 0) return `${counted(skips, 'test')} in ${path} ${skips === 1 ? 'is' : 'are'} now skipped.`
  const tests = netLoss(own, all, isTestLine)
  if (change === 'deleted') return tests > 0 ? `${path} was deleted, with ${counted(tests, 'test')}.` : undefined
  if (tests > 0) return `${path} lost ${counted(tests, 'test')}.`
  const assertions = isTest(path) ? Math.min(droppedAssertions(own.lines), netLoss(own, all, isAssertion)) : 0
  return assertions > 0 ? `${path} lost ${counted(assertions, 'assertion')}.` : undefined
}

export async function weakenedTestFindings(run: Run): Promise<Finding[]> {
  // Rust keeps unit tests in the file that they test.
  const holdsTests = (path: string): boolean => isTest(path) || (isSource(path) && path.endsWith('.rs'))
  const all: Candidate[] = []
  for (const pair of run.changes.files)
    if (isInProject(pair.path) && holdsTests(pair.path) && hasAgentsPart(pair))
      all.push({ pair, lines: await agentsLinesOf(pair) })
  const found = all.flatMap((own) => {
    const text = weakeningOf(own, all)
    const node = text && nodeThatWeakened(own.pair, run)
    return text && node ? { node, text, path: own.pair.path } : []
  })
  return Array.from(
    Map.groupBy(found, ({ node }) => node),
    ([node, group]): Finding => {
      const paths = group.map(({ path }) => path)
      const more = group.length > 1 ? ` ${counted(group.length - 1, 'more test file')} changed likewise.` : ''
      return {
        id: `tests-weakened ${paths[0]}`,
        kind: 'tests-weakened',
        node,
        text: `${group[0]?.text}${more}`,
        paths,
        action: 'revert',
      }
    },
  )
}

/** The first step whose own edit removes a test or an assertion or adds a skip, and otherwise the last that changed the file. */
function nodeThatWeakened(pair: AuthoredPair, run: Run): string | undefined {
  const weakens = (lines: DiffLine[]): boolean => {
    const count = (type: DiffLine['type']): number =>
      textsOf(lines, type).filter((line) => isTestLine(line) || isAssertion(line)).length
    return count('removed') > count('added') || skipsIn(lines) > 0
  }
  const call =
    pair.change === 'deleted' ? undefined : pair.calls().find(({ stated }) => weakens(stated?.()?.lines() ?? []))
  return (call && run.steps.of(call.record)?.node) ?? nodesChanging(pair, run).at(-1)
}
