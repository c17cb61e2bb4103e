// A test process that collects a vault's garbage, to be killed while it does.
import { collectGarbage } from '../../keep/garbage-collection.ts'
import { Vault } from '../vault.ts'

await collectGarbage(new Vault(process.argv[2]))
