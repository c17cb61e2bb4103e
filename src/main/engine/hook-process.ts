// The entry point of a hook, and of the background jobs that a hook starts. It never fails, and prints nothing. Its
// last arguments are Backtrail's own folder, then a source's name or a background job.
import { join } from 'node:path'
import { thisHost } from '../library/home.ts'
import { type BackgroundJob, hook, isBackgroundJob } from '../recorder/hook.ts'

const GIVE_UP_MS = 4800

const [home = '', ...job] = process.argv.slice(Math.max(2, process.argv.indexOf('--') + 1))

async function record(source: string): Promise<void> {
  setTimeout(() => process.exit(0), GIVE_UP_MS - performance.now()).unref()
  for (const backgroundJob of await hook(thisHost(), home, source))
    (await import('./recording/background.ts')).startBackgroundJob(home, backgroundJob)
}

async function work(backgroundJob: BackgroundJob): Promise<void> {
  await (await import('./recording/background-jobs.ts')).runBackgroundJob(
    { host: thisHost(), home, workerFile: join(import.meta.dirname, 'worker.js') },
    backgroundJob,
  )
}

// Errors are ignored. A missing snapshot shows as a gap in the history.
export const done: Promise<void> = (isBackgroundJob(job) ? work(job) : record(job[0] ?? '')).catch(() => undefined)
