// The entry point of a worker thread.
import { parentPort } from 'node:worker_threads'
import { createBirpc } from 'birpc'
import { JOBS } from './jobs.ts'

createBirpc(JOBS, {
  post: (message) => parentPort?.postMessage(message),
  on: (receive) => parentPort?.on('message', receive),
})
