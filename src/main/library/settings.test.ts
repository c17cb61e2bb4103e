import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '../testing/environment.ts'
import { readSettings, updateSettings } from './settings.ts'
import { write } from './testing/libraries.ts'

/** As the first release wrote it. Never change this: every later release must open it. */
const VERSION_1 = `{
  "version": 1,
  "places": ["/home/dev/shop", "/mnt/copie de café"],
  "theme": "dark",
  "zoom": -1,
  "window": { "x": 10, "y": 20, "width": 1200, "height": 800, "maximized": true },
  "panes": { "sidebar": 30 }
}
`
const { version: _, ...STORED } = JSON.parse(VERSION_1)
const DEFAULTS = {
  places: [],
  theme: 'system',
  zoom: 0,
  window: { maximized: false },
  panes: {},
  left: {},
  switches: {},
  viewOptions: { hiddenPanes: [] },
  seen: { upTo: 0, histories: {} },
  dismissed: {},
}
const REMEMBERED = { ...DEFAULTS, ...STORED }

const homeWith = (content) => dirname(write(join(scratchFolder(), 'settings.json'), content))
const storedIn = (home) => JSON.parse(readFileSync(join(home, 'settings.json'), 'utf8'))

test.each([
  ['as written', VERSION_1],
  ['with a BOM, CRLF and blank lines', `\ufeff\r\n${VERSION_1.replaceAll('\n', '\r\n\r\n')}`],
])('format version 1 opens %s', (_how, content) => {
  const home = homeWith(content)
  expect(readSettings(home)).toEqual(REMEMBERED)
  updateSettings(home, { theme: 'light' })
  expect(storedIn(home)).toEqual({ ...JSON.parse(VERSION_1), theme: 'light' })
})

test('the first change makes the folder and a file with its format version', () => {
  const home = join(scratchFolder(), 'new')
  expect(readSettings(home)).toEqual(DEFAULTS)
  updateSettings(home, { zoom: 2 })
  expect(storedIn(home)).toEqual({ version: 1, zoom: 2 })
})

test('what a later release added is kept, inside known fields too', () => {
  const home = homeWith('{ "version": 2, "font": "mono", "window": { "width": 900, "display": 2 } }')
  updateSettings(home, { window: { width: 1000, maximized: false } })
  expect(storedIn(home)).toEqual({ version: 2, font: 'mono', window: { width: 1000, maximized: false, display: 2 } })
})

test('a field of the wrong shape costs only that field', () => {
  const home = homeWith(
    '{ "places": [7, "", "/a"], "theme": "pink", "zoom": "big", "window": [], "panes": { "a": "b" } }',
  )
  expect(readSettings(home)).toEqual({ ...DEFAULTS, places: ['/a'] })
})

test.each(['{ "places": ["/a"', '[]'])('%s is set aside, not overwritten', (content) => {
  const home = homeWith(content)
  expect(readSettings(home)).toEqual(DEFAULTS)
  updateSettings(home, { zoom: 1 })
  const aside = readdirSync(home).find((name) => name.startsWith('settings.unreadable'))
  expect([readFileSync(join(home, aside), 'utf8'), readSettings(home).zoom]).toEqual([content, 1])
})

test('view options are optional fields of format 1, and a cleared one is removed', () => {
  const home = homeWith('{ "version": 1, "viewOptions": { "source": "pi", "speed": "fast", "wrap": true } }')
  expect(readSettings(home).viewOptions).toEqual({ hiddenPanes: [], source: 'pi' })
  updateSettings(home, { viewOptions: { source: undefined, speed: 4 } })
  expect(storedIn(home)).toEqual({ version: 1, viewOptions: { speed: 4, wrap: true } })
})
