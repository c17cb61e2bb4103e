// The entry point of the utility process.

import { createBirpc } from 'birpc'
import type { Emit } from '../../shared/ipc.ts'
import { type Service, startService } from './service/service.ts'
import { optionsOfThisProcess } from './this-process.ts'

const service = startService(optionsOfThisProcess(), (name, payload) => void desktop.emit(name, payload))

const desktop = createBirpc<{ emit: Emit }, Service>(service, {
  post: (message) => process.parentPort.postMessage(message),
  on: (receive) => process.parentPort.on('message', ({ data }) => receive(data)),
  eventNames: ['emit'],
})
