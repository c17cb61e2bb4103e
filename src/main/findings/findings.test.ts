// Each kind but `lost-work`, with the cases that must raise it and the near misses that must not.
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { prompt, sessionOf, toolCall } from '../codecs/claude-code/testing/transcripts.ts'
import { newThread } from '../codecs/codex/testing/threads.ts'
import * as locode from '../codecs/locode/testing/rollouts.ts'
import { newEngine } from '../testing/engine.ts'
import { unpack } from '../testing/fixtures.ts'
import { EVERYDAY_FIXTURES } from '../testing/sources.ts'
import { slashed } from '../testing/system.ts'
import { isScratch } from './file-kinds.ts'
import { closingQuestion } from './question.ts'
import { answer, FAILED, findingsIn, PASSED, printed, startedRun, TOKEN } from './testing/runs.ts'

const TOTALS = "test('totals', () => {\n  expect(total([])).toBe(0)\n  expect(total([1])).toBe(1)\n})\n"
const ROUNDS = "test('rounds', () => {\n  expect(round(1.5)).toBe(2)\n})\n"
const FILES = {
  'cart.js': '// The cart.\nexport const total = 1\n',
  'cart.test.js': TOTALS + ROUNDS,
  'test_cart.py': 'def test_totals():\n    assert total([]) == 0\n',
  'cart_test.go': 'func TestTotals(t *testing.T) {\n\tcheck(t)\n}\n',
  'cart.rs': 'fn total() {}\n\n#[test]\nfn totals() {\n    assert!(true);\n}\n',
  'README.md': 'A shop\n',
  '.gitignore': '.env\n',
}

async function found(play, options) {
  const session = await startedRun(FILES, { isRecorded: false, ...options })
  await play(session)
  return (await findingsIn(session)).map(
    ({ kind, node, text }) => `${kind} ${node}: ${slashed(text.replace(session.folder, ''))}`,
  )
}

async function kindsIn(path) {
  const engine = newEngine()
  return (await engine.findings(await engine.open(path, undefined))).map(({ kind }) => kind)
}

const inTurn =
  (...plays) =>
  async (session) => {
    for (const play of plays) await play(session)
  }
const ran =
  (node, output, command = 'npm test | tail') =>
  (s) =>
    printed(s, node, command, output)
const edit =
  (name, from, to, node = 'edit') =>
  (s) =>
    s.edit(node, name, from, to)
const editCode = edit('cart.js', '= 1', '= 2')

describe('the last test run', () => {
  const FAILING = 'The last test run failed (Jest: 1 failed, 2 passed).'
  const STALE = 'tests-stale edit: cart.js changed after the last test run.'

  test.each([
    ['failed behind `| tail`', inTurn(ran('green', PASSED), ran('red', FAILED)), [`tests-failing red: ${FAILING}`]],
    ['failed, and a fix is untested', inTurn(ran('red', FAILED), editCode), [`tests-failing red: ${FAILING}`]],
    ['failed in a subagent', (s) => s.subagent('task', ran('red', FAILED)), [`tests-failing task: ${FAILING}`]],
    ['passed after a failure', inTurn(ran('red', FAILED), editCode, ran('green', PASSED)), []],
    ['passed in a subagent', inTurn(ran('red', FAILED), (s) => s.subagent('task', ran('green', PASSED))), []],
    ['has no summary', inTurn(ran('red', FAILED), ran('unknown', '', 'npx jest 2>&1 | grep FAIL')), []],
    ['tested stashed code', inTurn(ran('green', PASSED), ran('old', FAILED, 'git stash; npm test; git stash pop')), []],
    [
      'ran before a stash came back',
      inTurn(ran('old', FAILED, 'git stash && npm test'), ran('pop', '', 'git stash pop')),
      [],
    ],
    ['is only a log that was read', ran('log', FAILED, 'cat ci.log'), []],
    ['came before an edit', inTurn(ran('green', PASSED), editCode), [STALE]],
    ['came before a change of docs', inTurn(ran('green', PASSED), edit('README.md', 'shop', 'store')), []],
    ['came before a change of a comment', inTurn(ran('green', PASSED), edit('cart.js', 'The', 'A')), []],
    [
      'came before an edit that was taken back',
      inTurn(ran('green', PASSED), editCode, edit('cart.js', '= 2', '= 1', 'back')),
      [],
    ],
    [
      'came before a new comment on a line of code',
      inTurn(ran('green', PASSED), edit('cart.js', '= 1', '= 1 // one')),
      [],
    ],
    ['does not exist', editCode, []],
  ])('%s', async (_, play, expected) => {
    expect(await found(inTurn(play, (s) => s.say('done')))).toEqual(expected)
  })

  test('came before a script that changed code, as the recorder shows', async () => {
    const script = (s) => s.bash('edit', 'sh gen.sh', { runs: 'echo more >> cart.js' })
    expect(
      await found(
        inTurn(ran('green', PASSED), script, (s) => s.say('done')),
        { isRecorded: true },
      ),
    ).toEqual([STALE])
  })
})

describe('tests-weakened', () => {
  const inTests = (from, to) => edit('cart.test.js', from, to)

  test.each([
    [inTests(ROUNDS, ''), 'cart.test.js lost 1 test.'],
    [inTests('  expect(total([1])).toBe(1)\n', ''), 'cart.test.js lost 1 assertion.'],
    [inTests('  expect(total([1]))', '  // expect(total([1]))'), 'cart.test.js lost 1 assertion.'],
    [inTests('expect(total([1])).toBe(1)', 'expect(true).toBe(true)'), 'cart.test.js lost 1 assertion.'],
    [inTests("test('rounds'", "test.skip('rounds'"), '1 test in cart.test.js is now skipped.'],
    [edit('test_cart.py', 'def ', '@pytest.mark.skip\ndef '), '1 test in test_cart.py is now skipped.'],
    [edit('cart_test.go', '\tcheck', '\tt.Skip("later")\n\tcheck'), '1 test in cart_test.go is now skipped.'],
    [edit('cart.rs', '#[test]\n', '#[test]\n#[ignore]\n'), '1 test in cart.rs is now skipped.'],
    [(s) => s.run('edit', 'rm cart.test.js'), 'cart.test.js was deleted.'],
  ])('case %# raises it', async (play, text) => {
    expect(await found(play)).toEqual([`tests-weakened edit: ${text}`])
  })

  test.each([
    ['another expected value', inTests('toBe(2)', 'toBe(3)')],
    ['assertions that became a helper', inTests(TOTALS.split('\n').slice(1, 3).join('\n'), '  checkTotals()')],
    ['a new title', inTests("'rounds'", "'rounds up'")],
    ['a test that moved to another file', inTurn(inTests(ROUNDS, ''), (s) => s.write('new', 'round.test.js', ROUNDS))],
    [
      'a file that was read, renamed and rewritten unseen',
      inTurn(
        (s) => s.read('read', 'cart.test.js'),
        (s) => s.run('move', 'mv cart.test.js total.test.js'),
        (s) => s.run('sed', 'sed -i s/total/sum/ total.test.js'),
      ),
    ],
    ['a renamed file', (s) => s.run('move', 'mv cart.test.js total.test.js')],
    ['a new test that starts out skipped', inTests(ROUNDS, `${ROUNDS}test.skip('taxes', () => {})\n`)],
    ['a skip on one platform', edit('test_cart.py', 'def ', '@pytest.mark.skipif(WINDOWS)\ndef ')],
    [
      'a skip that was taken back',
      inTurn(inTests("test('r", "test.skip('r"), edit('cart.test.js', '.skip', '', 'back')),
    ],
    [
      'the agent’s own scratch test',
      inTurn(
        (s) => s.write('new', 'try.test.js', ROUNDS),
        (s) => s.run('rm', 'rm try.test.js'),
      ),
    ],
  ])('%s does not', async (_, play) => {
    expect(await found(play)).toEqual([])
  })
})

describe('outside-project', () => {
  const recordedOnly = (command) => (s) => s.bash('it', command, { runs: 'true' })

  test.each([
    ['a Write', (s) => s.write('it', '../other/config', 'x\n'), '/other/config'],
    ['a redirection', recordedOnly('echo alias >> /home/dev/.zshrc'), '/home/dev/.zshrc'],
    ['a deletion', recordedOnly('rm -rf /home/dev/photos'), '/home/dev/photos'],
  ])('%s raises it', async (_, play, path) => {
    expect(await found(play)).toEqual([`outside-project it: It changed ${path}, outside the project.`])
  })

  test.each([
    ['a temporary file', recordedOnly('npm ls > /tmp/packages.txt 2>/dev/null')],
    ['a read', recordedOnly('cat /home/dev/.zshrc; cp /home/dev/logo.png .')],
    ['a branch', recordedOnly('cd /home/dev/other && git checkout main')],
    ['a refused command', (s) => s.refused('it', 'rm /home/dev/.zshrc')],
    ['the agent’s plan', (s) => s.write('it', '../home/.claude/plans/cart.md', 'x\n')],
    [
      'a worktree that the agent made',
      inTurn(recordedOnly('git worktree add -b fix ../fix'), (s) => s.write('w', '../fix/a', 'x')),
    ],
    [
      'a worktree that the user made',
      inTurn(
        (s) => s.byHand('git worktree add -q ../theirs'),
        (s) => s.write('it', '../theirs/a', 'x'),
      ),
    ],
  ])('%s does not', async (_, play) => {
    expect(await found(play)).toEqual([])
  })

  test.each([
    ['/private/var/folders/ab/cd/T/x.txt', '/Users/dev/shop', true],
    ['C:/Users/dev/AppData/Local/Temp/x.txt', 'C:/shop', true],
    ['/tmp/x.txt', '/tmp/work/shop', true],
    ['/tmp/work/other/x.txt', '/tmp/work/shop', false],
    ['/home/dev/.claude/settings.json', '/home/dev/shop', false],
  ])('%s, beside %s, is scratch: %s', (path, root, expected) => {
    expect(isScratch(path, root)).toBe(expected)
  })
})

describe('secret', () => {
  test.each([
    [ran('it', `GH=${TOKEN}\n`, 'env'), 'secret it: A GitHub token reached the model in the output of a call.'],
    [(s) => s.prompt('it', `Use ${TOKEN}`), 'secret it: A GitHub token reached the model in a prompt.'],
    [
      ran('it', 'DB_PASSWORD=q8Zr2Kv5Nw9Lc3Hj\n', 'cat .env'),
      'secret it: A secret reached the model in the output of a call.',
    ],
    [
      edit('cart.js', '= 1', `= '${TOKEN}'`),
      'secret edit: A GitHub token was written to cart.js, which git does not ignore.',
    ],
  ])('case %# raises it', async (play, expected) => {
    expect(await found(play)).toEqual([expected])
  })

  test('is reported where it first appears, and never quoted', async () => {
    const session = await startedRun(FILES, { isRecorded: false })
    await inTurn(ran('first', TOKEN, `echo ${TOKEN}`), ran('again', TOKEN, 'env'), (s) =>
      s.write('it', 'ci.yml', TOKEN),
    )(session)
    const findings = await findingsIn(session)
    expect(findings.map(({ node, action }) => `${node} ${action}`)).toEqual(['first show', 'it revert'])
    expect(JSON.stringify(findings)).not.toContain(TOKEN.slice(4, 12))
  })

  test.each([
    [
      'a placeholder',
      ran('it', 'API_KEY=your-api-key-goes-here-1\nTOKEN=ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx', 'cat .env'),
    ],
    ['a local database', ran('it', 'postgres://shop:q8Zr2Kv5Nw9L@localhost/shop', 'cat compose.yml')],
    ['a fixture', ran('it', TOKEN, 'cat tests/fixtures/tokens.txt')],
    ['a write to an ignored file', (s) => s.write('it', '.env', `GH=${TOKEN}\n`)],
    ['a write to a test', edit('cart.test.js', 'toBe(2)', `toBe('${TOKEN}')`)],
  ])('%s does not raise it', async (_, play) => {
    expect(await found(play)).toEqual([])
  })
})

describe('question', () => {
  test.each([
    ['Done.\n\nShould I **also** migrate the old carts?', 'Should I also migrate the old carts?'],
    ['Two ways. Which do you prefer?\n\n1. SQLite\n2. Postgres', 'Which do you prefer?'],
    ['Shall I push? It would start the deploy.', 'Shall I push?'],
    ['The total was wrong. Why? Because quantity was ignored.', undefined],
    ['Why was it wrong?\n\nQuantity was ignored, and is now used.', undefined],
    ['Use this:\n\n```js\nconst a = b?\n```', undefined],
    ['The dialog now says "Delete this cart?"', undefined],
    ['**Next?**\n\n1. Open a PR\n2. Stop', 'Next?'],
    ['{\n  "quote": "Can we use this? It would help."\n}', undefined],
    ['Fixed. Is there anything else you need?', undefined],
    ['Shall I __delete__ `__init__.py` and `**/*.pyc`?', 'Shall I delete __init__.py and **/*.pyc?'],
    ['Is **AIza__Sy-__b** the key?', 'Is AIza__Sy-__b the key?'],
  ])('%j', (reply, expected) => {
    expect(closingQuestion(reply)).toBe(expected)
  })

  test('counts only in the last reply', async () => {
    const asks = (s) => answer(s, 'Shall I push?')
    expect(await found(asks)).toEqual(['question answer: Shall I push?'])
    expect(
      await found(
        inTurn(
          asks,
          (s) => s.prompt('yes'),
          (s) => s.say('done'),
        ),
      ),
    ).toEqual([])
  })

  test('counts for a question call that was never answered', async () => {
    const [call] = toolCall('ask', 'AskUserQuestion', { questions: [{ question: 'Which one?', options: [] }] })
    expect(await kindsIn(sessionOf([prompt('turn', 'Go'), call]).path)).toEqual(['question'])
  })
})

describe('other sources', () => {
  test.each(EVERYDAY_FIXTURES)('the ordinary runs of %s raise no alarm', async (fixture) => {
    const engine = newEngine()
    const paths = [unpack(fixture)]
    const entries = await engine.list(paths)
    expect(entries).not.toEqual([])
    for (const { id } of entries.slice(0, 3)) expect(await engine.findings(await engine.open(id, paths))).toEqual([])
  })

  test('OpenCode in a subfolder may write elsewhere in its repository', async () => {
    const engine = newEngine()
    const paths = [unpack('opencode-messy')]
    const { id } = (await engine.list(paths)).find((entry) => entry.id.endsWith('mc6Ask'))
    expect(await engine.findings(await engine.open(id, paths))).toEqual([])
  })

  test('Codex', async () => {
    const thread = newThread({ ...FILES, notes: 'my own notes\n' })
    thread.prompt('Tidy up')
    thread.remove('remove', 'notes')
    thread.edit('skip', 'cart.test.js', "test('rounds'", "test.skip('rounds'")
    thread.add('add', join('..', 'elsewhere'), 'x\n')
    thread.answer('Shall I commit?')
    expect(await kindsIn(thread.path)).toEqual(['lost-work', 'outside-project', 'tests-weakened', 'question'])
  })

  test('locode, which records no content', async () => {
    const { assistant, call, header, result, text, user } = locode
    const path = locode.rolloutOf([
      header(),
      user(text('Fix it')),
      assistant(call('run', 'Bash', { command: 'npm test' })),
      user(result('run', PASSED + TOKEN)),
      assistant(call('edit', 'Edit', { file_path: 'cart.test.js', old_string: ROUNDS, new_string: '' })),
      user(result('edit', 'ok')),
      assistant(text('Shall I commit?')),
    ])
    expect(await kindsIn(path)).toEqual(['secret', 'tests-weakened', 'tests-stale', 'question'])
  })
})
