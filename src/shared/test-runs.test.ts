// The fixtures are the output of the real runners, on a suite in which one test is skipped and one can be made to fail.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { diagnosticsOf } from './diagnostics.ts'
import { describeTestRun, testRunOf } from './test-runs.ts'

const outputOf = (name) => readFileSync(join(import.meta.dirname, 'fixtures/test-output', `${name}.txt`), 'utf8')
const tail = (text, lines) => `${text.replace(/\n$/, '').split('\n').slice(-lines).join('\n')}\n`
const COMMANDS = { maven: 'mvn test', gradle: './gradlew test' }

function read(output, command = 'make check', more = {}) {
  const run = testRunOf({ name: 'Bash', command, output, ...more })
  return run && describeTestRun(run)
}

const PASS = '3 passed, 1 skipped'
const FAIL = '1 failed, 2 passed, 1 skipped'

describe.each([
  ['node-tap', 'Node'],
  ['node-spec', 'Node'],
  ['jest', 'Jest'],
  ['jest-colour', 'Jest'],
  ['vitest', 'Vitest'],
  ['vitest-colour', 'Vitest'],
  ['mocha', 'Mocha'],
  ['bun', 'Bun'],
  ['playwright', 'Playwright'],
  ['pytest', 'pytest'],
  ['pytest-quiet', 'pytest'],
  ['unittest', 'unittest'],
  ['cargo', 'cargo'],
  ['go', 'go', '2 packages passed', '1 package failed, 1 passed'],
  ['go-verbose', 'go', '2 packages passed', '1 package failed, 1 passed'],
  ['maven', 'Maven'],
  ['gradle', 'Gradle', 'tests passed'],
  ['dotnet', 'dotnet'],
  ['dotnet-normal', 'dotnet'],
])('%s', (name, runner, pass = PASS, fail = FAIL) => {
  const outputs = [outputOf(`${name}.pass`), outputOf(`${name}.fail`)]
  const verdictOf = (output) => testRunOf({ name: 'Bash', command: COMMANDS[name] ?? 'make', output })?.passed

  test.each(['\n', '\r\n'])('gives its counts, with lines that end in %j', (ending) => {
    expect(outputs.map((output) => read(output.replaceAll('\n', ending)))).toEqual([
      `${runner}: ${pass}`,
      `${runner}: ${fail}`,
    ])
  })

  test('keeps its verdict behind `| tail`', () => {
    expect(outputs.map((output) => verdictOf(tail(output, 10)))).toEqual([true, false])
  })

  test('never gets the wrong verdict, however few lines are left', () => {
    for (let lines = 1; lines < 40; lines++) {
      expect(verdictOf(tail(outputs[0], lines))).not.toBe(false)
      expect(verdictOf(tail(outputs[1], lines))).not.toBe(true)
    }
  })
})

test.each([
  ['jest', 'Jest: tests failed'],
  ['vitest', 'Vitest: tests failed'],
  ['pytest', 'pytest: 1 failed'],
  ['go', 'go: 1 package failed, 1 passed'],
])('%s fails on a test file that does not load', (name, expected) => {
  expect(read(outputOf(`${name}.broken`))).toBe(expected)
})

test('output that Claude Code recorded twice counts once', () => {
  const output = outputOf('bun.fail').trim()
  expect(read(`Exit code 1\n${output}\n\n${output}`)).toBe(`Bun: ${FAIL}`)
})

test('the summaries of a workspace are added up', () => {
  const prefixed = (name, prefix) => outputOf(name).replace(/^/gm, prefix)
  expect(read(prefixed('vitest.pass', 'web:test: ') + prefixed('jest.fail', 'packages/api test: '))).toBe(
    'Jest: 1 failed, 5 passed, 2 skipped',
  )
})

test.each([
  ['cat ci.log', false],
  ['cd docs && grep -E "passed|failed" old.log | tail -5', false],
  ['git show HEAD:results.txt', false],
  ['gh run view 7 --log > /tmp/ci.log; tail /tmp/ci.log', false],
  ['sleep 20; tail /tmp/tests.log', true],
  ['git commit -m "Fix the total"', true],
  ['cd api && ./ci.sh 2>&1 | tail', true],
])('`%s` is a test run: %s', (command, isRun) => {
  expect(read(outputOf('pytest.fail'), command) !== undefined).toBe(isRun)
})

test('a file that is read is no test run, but a background command’s output is', () => {
  const output = outputOf('pytest.fail')
  expect(['Read', 'BashOutput', 'write_stdin'].map((name) => testRunOf({ name, output })?.passed)).toEqual([
    undefined,
    false,
    false,
  ])
})

test.each([
  ['Expect 3 passed, 1 failed in the report.', 'node report.js'],
  ['BUILD SUCCESSFUL in 2s', './gradlew assemble'],
  ['BUILD SUCCESSFUL in 2s', './gradlew build -x test'],
  ['[INFO] BUILD SUCCESS', 'mvn verify -DskipTests'],
  ['test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 4 filtered out; finished in 0.00s', 'cargo test nope'],
  ['ok  \tshop/cart\t0.003s [no tests to run]', 'go test -run Nope ./cart'],
])('%j is no test run', (output, command) => {
  expect(read(output, command)).toBeUndefined()
})

test('a run that failed with exit status 0 is a diagnostic, with both streams', () => {
  const tool = { type: 'tool', name: 'Bash', command: 'npm test | tail', isError: false, exitCode: 0 }
  const diagnostics = (name) => diagnosticsOf({ blocks: [{ ...tool, output: outputOf(name) }] })
  expect(diagnostics('mocha.pass')).toEqual([])
  expect(diagnostics('mocha.fail')).toMatchObject([{ title: `npm test | tail · Mocha: ${FAIL}`, severity: 'error' }])
  const [both] = diagnosticsOf({ blocks: [{ ...tool, output: '> jest', stderr: outputOf('jest.fail') }] })
  expect(both.text).toBe(`> jest\n${outputOf('jest.fail')}`)
})
