import { beforeEach, expect, test, vi } from 'vitest'

const STEPS = ['a', 'b', 'c', 'd']

// The bridge answers as the engine would for histories that each have one branch of four steps.
vi.mock('../bridge.ts', () => ({
  async call(name, key, _leaf, to) {
    if (name === 'openHistory') return { key, loaded: 1, rows: STEPS.length, head: 'd', stop: null, revision: 1 }
    const position = 'moment' in to ? STEPS.indexOf(to.moment) : (to.position ?? to.row)
    if (position < 0) throw new Error('No such step.')
    return { node: { id: STEPS[position] }, row: position, position, leaf: 'd', length: STEPS.length }
  },
}))
vi.stubGlobal('matchMedia', () => ({ matches: true, addEventListener() {} }))

let app = {}
beforeEach(async () => {
  vi.resetModules()
  const modules = ['./navigation.ts', './store.ts', './pages.ts', '../shell/layout.ts', '../library/store.ts']
  app = {}
  for (const path of modules) Object.assign(app, await import(path))
  app.useLibrary.setState({ entries: new Map(['one', 'two'].map((key) => [key, { key }])) })
})

/** Does what one click would, and waits for the window to come to rest. */
async function click(action) {
  await action()
  await new Promise((resolve) => setTimeout(resolve))
  await app.movesDone()
}

function shown() {
  const open = app.currentHistory()
  return open ? `${open.info.key} ${app.useLayout.getState().view} ${open.cursor.node.id}` : app.usePage.getState().name
}

async function allTheWay(go, list) {
  const seen = []
  while (app.useNavigation.getState()[list].length > 0) {
    await click(go)
    seen.push(shown())
  }
  return seen
}
const backwards = () => allTheWay(app.goBack, 'back')

test('histories, views, jumps and pages are entries, and steps are not', async () => {
  await click(() => app.openHistory('one'))
  await click(() => app.moveTo({ position: 2 }))
  await click(() => app.moveTo({ position: 1 }))
  await click(() => app.showView('changes'))
  await click(() => app.moveTo({ moment: 'a' }))
  await click(() => app.showPage({ name: 'usage' }))
  await click(() => app.openHistory('two', 'c'))
  expect(await backwards()).toEqual(['usage', 'one changes a', 'one changes b', 'one graph b', 'home'])
  expect(await allTheWay(app.goForward, 'forward')).toEqual([
    'one graph b',
    'one changes b',
    'one changes a',
    'usage',
    'two changes c',
  ])
})

test('a click that opens a history, switches the view and jumps is one entry', async () => {
  await click(async () => {
    await app.openHistory('one')
    app.showView('files')
    await app.moveTo({ moment: 'b' })
  })
  expect(await backwards()).toEqual(['home'])
})

test('a jump to the step that is already shown is no entry', async () => {
  await click(() => app.openHistory('one'))
  await click(() => app.moveTo({ moment: 'd' }))
  expect(await backwards()).toEqual(['home'])
})

test('Back brings back the range that a jump cleared', async () => {
  const range = { leaf: 'd', from: 2, to: 3 }
  await click(() => app.openHistory('one'))
  await click(() => app.setRange(range))
  await click(() => app.moveTo({ moment: 'a' }))
  expect(app.currentHistory().range).toBe(null)
  await click(app.goBack)
  expect([shown(), app.currentHistory().range]).toEqual(['one graph d', range])
})

test('going somewhere new clears Forward', async () => {
  await click(() => app.openHistory('one'))
  await click(app.goBack)
  await click(() => app.showSettings('general'))
  await click(app.goForward)
  expect([shown(), await backwards()]).toEqual(['settings', ['home']])
})

test('each history opens on its own step and view, unless a step is asked for', async () => {
  await click(() => app.openHistory('one', 'b'))
  await click(() => app.showView('files'))
  await click(() => app.openHistory('two'))
  await click(() => app.showView('conversation'))
  await click(() => app.openHistory('one'))
  expect(shown()).toBe('one files b')
  await click(() => app.openHistory('two', 'a'))
  expect(shown()).toBe('two files a')
})

test('Back skips a history that has left the library', async () => {
  await click(() => app.openHistory('one'))
  await click(() => app.openHistory('two'))
  app.useLibrary.setState({ entries: new Map([['two', { key: 'two' }]]) })
  expect(await backwards()).toEqual(['home'])
})

test('two quick clicks on Back go two entries back, and Forward passes through both', async () => {
  await click(() => app.openHistory('one'))
  await click(() => app.openHistory('two'))
  await click(() => app.showPage({ name: 'usage' }))
  await click(() => Promise.all([app.goBack(), app.goBack()]))
  expect(shown()).toBe('one graph d')
  expect(await allTheWay(app.goForward, 'forward')).toEqual(['two graph d', 'usage'])
})
