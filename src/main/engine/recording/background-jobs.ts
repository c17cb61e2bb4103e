// Runs the jobs that hooks start in a background process.

import { collectGarbage } from '../../keep/garbage-collection.ts'
import type { LibraryOptions } from '../../library/library.ts'
import type { BackgroundJob } from '../../recorder/hook.ts'
import { Recorder } from '../../recorder/recorder.ts'
import { Vault } from '../../vault/vault.ts'

export async function runBackgroundJob(options: LibraryOptions, job: BackgroundJob): Promise<void> {
  if (job[0] === 'prepare') return new Recorder(options.host, options.home).prepare(job[1])
  if (job[0] === 'keep') return (await import('../../keep/after-turn.ts')).keepAfterTurn(options, job[1], job[2])
  const vault = new Vault(options.home)
  if (vault.isBeingCollected) return
  if (!vault.hasErasures) return collectGarbage(vault)
  const library = new (await import('../../library/library.ts')).Library(options)
  await (await import('../../keep/erasure.ts')).finishErasures(library).finally(() => library.close())
}
