// Reads every stored object and checks it against the hash that names it.
import type { Problem } from '../../shared/model.ts'
import { lstatOf } from '../io/files.ts'
import { pacer } from '../io/pacing.ts'
import { isIntact } from './repack.ts'
import type { Vault } from './vault.ts'

export async function damageInObjects({ objects }: Vault): Promise<Problem[]> {
  const problems: Problem[] = []
  const pace = pacer()
  const report = (file: string, message: string): void => {
    // Another process may have garbage-collected the file in the meantime.
    if (lstatOf(file)) problems.push({ file, line: null, message })
  }
  for (const hash of objects.looseHashes()) {
    if (!objects.readLoose(hash)) report(objects.loosePath(hash), `The object ${hash} does not match its hash.`)
    await pace()
  }
  for (const { path } of objects.packs()) {
    if (!isIntact({ path })) report(path, 'The pack does not match its hash.')
    await pace()
  }
  return problems
}
