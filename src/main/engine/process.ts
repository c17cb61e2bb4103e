// The entry point of the utility process.
import { join } from 'node:path'
import { createBirpc } from 'birpc'
import type { Emit } from '../../shared/ipc.ts'
import { backtrailHome, thisHost } from '../library/home.ts'
import { type Service, startService } from './service/service.ts'

const host = thisHost()
const options = { host, home: backtrailHome(host), workerFile: join(import.meta.dirname, 'worker.js') }
const service = startService(options, (name, payload) => void desktop.emit(name, payload))

const desktop = createBirpc<{ emit: Emit }, Service>(service, {
  post: (message) => process.parentPort.postMessage(message),
  on: (receive) => process.parentPort.on('message', ({ data }) => receive(data)),
  eventNames: ['emit'],
})
