// Search in the window, from the query's arrival to the painted count of matches.
import { globSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { reportRelative } from '../report.ts'
import { backtrail, catalogueOf, envOf, type Run } from '../run.ts'
import type { Needle } from '../stores/corpus.ts'
import { median, repeated } from '../timing.ts'
import { App } from './app.ts'
import { hasText, LIBRARY_ROW } from './shown.ts'

const STATUS = '[aria-label="Search status"]'
const PAUSE_MS = 500

async function showSearch(app: App): Promise<void> {
  await app.page.locator(LIBRARY_ROW).first().waitFor()
  await app.page.getByRole('searchbox', { name: 'Search every history' }).click()
}

async function timeSearch(app: App, { query, hits }: Needle): Promise<number> {
  await app.page.getByRole('searchbox', { name: 'Search every history' }).fill('')
  await setTimeout(PAUSE_MS)
  const paste = (): Promise<void> => app.page.keyboard.insertText(query)
  const time = await app.latency(paste, hasText, [STATUS, ' in '])
  const status = await app.page.locator(STATUS).textContent()
  const marked = await app.page.locator('.hit mark').allTextContents()
  if (!status?.startsWith(`${hits.length} matches`) || marked.filter((text) => text === query).length !== hits.length)
    throw new Error(`${query} is planted ${hits.length} times, but the window says: ${status}`)
  return time
}

export async function measureSearch(run: Run): Promise<void> {
  const { needles } = run.corpus.truth
  backtrail(run, 'list', '--json')
  const unindexed = await repeated(run.rounds, (round) => {
    for (const file of globSync(join(catalogueOf(run), 'search.sqlite*'))) rmSync(file)
    return App.use(envOf(run), async (app) => {
      await showSearch(app)
      return timeSearch(app, needles[round % needles.length] as Needle)
    })
  })
  reportRelative('Search in the window, no index', median(unindexed), 1.5, 'F', run.yardsticks.F)

  backtrail(run, 'index')
  const indexed = await App.use(envOf(run), async (app) => {
    await showSearch(app)
    const times = await repeated(needles.length, (index) => timeSearch(app, needles[index] as Needle))
    await app.photograph(run.screenshots, 'search')
    return times
  })
  reportRelative('Search in the window, indexed', median(indexed), 0.5, '× `rg -lF`', run.yardsticks.rg)
}
