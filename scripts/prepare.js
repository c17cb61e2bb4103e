// npm runs this after an install in a clone, before `npm pack`, and when it installs Backtrail from a git URL.
import { reportingSetupErrors } from '../bin/setup/host.js'
import { ensureBuilt } from './ready.js'

await reportingSetupErrors(ensureBuilt)
