/**
 * Returns a function that sends a request to a worker. Callers must send one request at a time. A worker that fails or
 * misses the deadline is replaced, and the result is then `otherwise`.
 */
export function deadlineWorker<Input, Output>(
  start: () => Worker,
  deadlineMs: number,
  otherwise: Output,
): (input: Input) => Promise<Output> {
  let worker: Worker | undefined
  return (input) => {
    worker ??= start()
    const { promise, resolve } = Promise.withResolvers<Output>()
    const giveUp = (): void => {
      worker?.terminate()
      worker = undefined
      resolve(otherwise)
    }
    const deadline = setTimeout(giveUp, deadlineMs)
    worker.onerror = giveUp
    worker.onmessage = ({ data }: MessageEvent<Output>): void => resolve(data)
    worker.postMessage(input)
    return promise.finally(() => clearTimeout(deadline))
  }
}
