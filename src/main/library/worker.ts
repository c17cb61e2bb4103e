// The entry point of a worker thread.
import { parentPort } from 'node:worker_threads'
import { createBirpc } from 'birpc'
import { allowMounts } from '../vault/copies/mounting.ts'
import { JOBS } from './jobs.ts'

allowMounts()
createBirpc(JOBS, {
  post: (message) => parentPort?.postMessage(message),
  on: (receive) => parentPort?.on('message', receive),
})
