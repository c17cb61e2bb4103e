// The entry point of the utility process.

import { flushCompileCache } from 'node:module'
import { createBirpc } from 'birpc'
import { type Emit, SENT_AS_TEXT } from '../../shared/ipc.ts'
import { type Service, startService } from './service/service.ts'
import { optionsOfThisProcess } from './this-process.ts'

const service = startService(optionsOfThisProcess(), (name, payload) => void desktop.emit(name, payload))

const asText = SENT_AS_TEXT.map((name) => [
  name,
  async (...args: unknown[]) => JSON.stringify(await Reflect.apply(service[name], service, args)),
])

const desktop = createBirpc<{ emit: Emit }, Service>(
  { ...service, ...Object.fromEntries(asText) },
  {
    post: (message) => process.parentPort.postMessage(message),
    on: (receive) => process.parentPort.on('message', ({ data }) => receive(data)),
    eventNames: ['emit'],
  },
)

// Node would write the compile cache on exit, but this process is killed instead of exiting.
setImmediate(flushCompileCache)
