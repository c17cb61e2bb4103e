import { resolve } from 'node:path'
import { reportingSetupErrors } from '../bin/setup/host.js'
import { makeReady } from './ready.js'

await reportingSetupErrors(async () => {
  makeReady()
  // npm runs scripts in the project's folder, but paths were typed in the user's.
  process.chdir(resolve(process.env.INIT_CWD ?? '.'))
  await import('../bin/backtrail.js')
})
