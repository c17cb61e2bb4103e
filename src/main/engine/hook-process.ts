// The entry point of a hook, and of the background jobs that a hook starts. It never fails, and prints nothing. Its
// last arguments are Backtrail's own folder, then a background job, or a source's name and the seconds that it waits.
import { join, normalize } from 'node:path'
import { thisHost } from '../library/home.ts'
import { type BackgroundJob, hook, isBackgroundJob } from '../recorder/hook.ts'
import { deadlineOf, timeUsed, wasStarved } from '../recorder/time-limit.ts'
import { TOOLS } from '../recorder/tools/index.ts'

/** The time after the deadline in which to write what was read. */
const WRITING_MS = 800
/** The input gets this long to arrive even after a late start, so that the hook can at least record a gap. */
const LEAST_INPUT_MS = 2000

const [folder = '', ...job] = process.argv.slice(Math.max(2, process.argv.indexOf('--') + 1))
/** The batch file passes its folder with a dot at the end. */
const home = normalize(folder)

async function record([source = '', seconds]: string[]): Promise<void> {
  const start = timeUsed()
  const waitSeconds = Number(seconds) || TOOLS.find((tool) => tool.source === source)?.leastWaitSeconds || 0
  const deadline = deadlineOf(start, waitSeconds * 1000)
  const giveUp = setTimeout(() => process.exit(0), Math.max(deadline + WRITING_MS - start.elapsedMs, LEAST_INPUT_MS))
  giveUp.unref()
  const jobs = await hook(thisHost(), home, source, deadline)
  clearTimeout(giveUp)
  // After a starved hook, a background scan would add to the load, and its lock would hold up the next hooks.
  const isWanted = ([name]: BackgroundJob): boolean => name !== 'prepare' || !wasStarved(start, timeUsed())
  for (const backgroundJob of jobs.filter(isWanted))
    (await import('./recording/background.ts')).startBackgroundJob(home, backgroundJob)
}

async function work(backgroundJob: BackgroundJob): Promise<void> {
  await (await import('./recording/background-jobs.ts')).runBackgroundJob(
    { host: thisHost(), home, workerFile: join(import.meta.dirname, 'worker.js') },
    backgroundJob,
  )
}

// Errors are ignored. A missing snapshot shows as a gap in the history.
export const done: Promise<void> = (isBackgroundJob(job) ? work(job) : record(job)).catch(() => undefined)
