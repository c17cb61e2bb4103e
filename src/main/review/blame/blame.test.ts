// Each case runs without the recorder, which reads Claude Code's quick digest, and with it, which reads the file history.
import fs from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { GIT_INIT } from '../../files/git/testing/repositories.ts'
import { recordedSession } from '../../recorder/testing/sessions.ts'
import { newUser } from '../../testing/command.ts'
import { newEngine } from '../../testing/engine.ts'

const text = (...lines) => `${lines.join('\n')}\n`
const APP = text(
  'function total(items) {',
  '  let sum = 0',
  '  return sum',
  '}',
  '',
  'function count() {',
  '  return 0',
  '}',
)

/** The lines that have a step, as "node: text". */
async function blamed(sessions, path = join(sessions[0].root, 'app.js')) {
  for (const session of sessions) session.finish()
  const engine = newEngine(sessions[0].host, undefined, sessions[0].state)
  const { lines, steps } = await engine.blame(path, undefined)
  return lines.flatMap(({ text, step }) => (step === null ? [] : `${steps[step].node}: ${text.trim()}`))
}

describe.each([false, true])('with the recorder: %s', (isRecorded) => {
  async function started(files = { 'app.js': APP }) {
    const session = recordedSession(files, { isRecorded })
    await session.prompt('turn')
    return session
  }

  test('a line leads to the last step that wrote it, in any history, wherever a person has moved it', async () => {
    const first = await started()
    await first.edit(
      'loop',
      'app.js',
      '  return sum\n',
      '  for (const item of items)\n    sum += item.price\n  return sum\n',
    )
    const second = first.another()
    await second.prompt('later')
    await second.edit('quantity', 'app.js', 'item.price', 'item.price * item.quantity')
    const byHand = `// By hand\n${first.onDisk('app.js')}`.replace('let sum = 0', 'let sum = 1')
    fs.writeFileSync(join(first.root, 'app.js'), byHand.replaceAll('\n', '\r\n'))
    expect(await blamed([first, second])).toEqual([
      'loop: for (const item of items)',
      'quantity: sum += item.price * item.quantity',
    ])
  })

  test('a person’s change to a written file is unknown, and the rest stays the step’s', async () => {
    const session = await started({})
    await session.write('write', 'app.js', text('one', 'two', 'three', '}'))
    session.byHand("sed -i 's/two/mine/' app.js")
    expect(await blamed([session])).toEqual(['write: one', 'write: three', 'write: }'])
  })

  test('a rewrite of the whole file gets only the lines that it changed', async () => {
    const session = await started()
    await session.write('write', 'app.js', APP.replace('let sum = 0', 'let sum = 10'))
    expect(await blamed([session])).toEqual(['write: let sum = 10'])
  })

  test('a line that was taken out again gets no credit for the same line elsewhere', async () => {
    const session = await started()
    await session.edit('edit', 'app.js', '  return sum', '  return 0')
    fs.writeFileSync(join(session.root, 'app.js'), APP)
    expect(await blamed([session])).toEqual([])
    fs.writeFileSync(join(session.root, 'app.js'), text('function other() {', '  return 0', '}'))
    expect(await blamed([session])).toEqual([])
  })

  test('lines follow a file that a command moved', async () => {
    const session = await started({ 'old.js': APP })
    await session.edit('edit', 'old.js', 'let sum = 0', 'let sum = 10')
    await session.bash('move', 'mv old.js app.js')
    expect(await blamed([session])).toEqual(['edit: let sum = 10'])
  })

  test('lines that `git stash pop` brought back are not that step’s', async () => {
    const session = await started()
    session.byHand(`${GIT_INIT}; echo '// A person wrote this line' >> app.js`)
    await session.prompt('again')
    await session.edit('edit', 'app.js', 'let sum = 0', 'let sum = 10')
    await session.bash('stash', 'git stash')
    await session.bash('pop', 'git stash pop')
    expect(await blamed([session])).toEqual(['edit: let sum = 10'])
  })

  test('a command that wrote over an unseen file gets no credit for what git had', async () => {
    const session = await started()
    session.byHand(GIT_INIT)
    await session.bash('cat', `cat > app.js <<'END'\n${APP.replace('return 0', 'return items.length')}END`)
    expect(await blamed([session])).toEqual(['cat: return items.length'])
  })

  test('a moved project and another worktree have the same blame, and an unrelated project has none', async () => {
    const session = await started()
    session.byHand(GIT_INIT)
    await session.edit('edit', 'app.js', 'let sum = 0', 'let sum = 10')
    session.byHand('git commit -qam Edit; git worktree add -q ../worktree; mkdir ../other; cp app.js ../other')
    const inFolder = (name) => blamed([session], join(session.folder, name, 'app.js'))
    expect(await inFolder('worktree')).toEqual(['edit: let sum = 10'])
    expect(await inFolder('other')).toEqual([])
    fs.renameSync(session.root, join(session.folder, 'moved'))
    expect(await inFolder('moved')).toEqual(['edit: let sum = 10'])
  })
})

test('with the recorder, a line that a script wrote leads to that step', async () => {
  const session = recordedSession({ 'app.js': APP })
  await session.prompt('turn')
  await session.bash('script', 'sh generate.sh', { runs: "sed -i 's/return 0/return 42/' app.js" })
  expect(await blamed([session])).toEqual(['script: return 42'])
})

test('the command prints all lines or one, and refuses what it cannot blame', async () => {
  const user = newUser()
  const session = recordedSession({ 'app.js': APP, 'logo.png': '\0\0' }, { folder: user.folder, isRecorded: false })
  await session.prompt('turn', 'Start at ten')
  await session.edit('edit', 'app.js', 'let sum = 0', 'let sum = 10')
  session.finish()
  const unknown = { line: 1, text: 'function total(items) {', history: null, source: null, node: null, prompt: null }
  const known = {
    line: 2,
    text: '  let sum = 10',
    history: session.id,
    source: 'claude-code',
    node: 'edit',
    prompt: 'Start at ten',
  }
  expect((await user.json('blame', 'project/app.js')).slice(0, 2)).toMatchObject([unknown, known])
  expect(await user.json('blame', 'project/app.js:2')).toMatchObject([known])
  expect((await user.run('blame', 'project/app.js:2:7')).out).toMatch(
    /edit .*\n› Start at ten\n {2}2 {4}let sum = 10\n$/,
  )
  for (const [name, message] of [
    ['project/app.js:9', 'has 8 lines'],
    ['project/app.js:0', 'no line 0'],
    ['project/gone.js', 'does not exist'],
    ['project', 'is not a file'],
    ['project/logo.png', 'is binary'],
  ])
    expect(await user.run('blame', name)).toMatchObject({ code: 1, err: expect.stringContaining(message) })
})
