/** Asks a worker one thing at a time. One that fails or is late is replaced, and the answer is `otherwise`. */
export function deadlineWorker<Question, Answer>(
  start: () => Worker,
  deadlineMs: number,
  otherwise: Answer,
): (question: Question) => Promise<Answer> {
  let worker: Worker | undefined
  return (question) => {
    worker ??= start()
    const { promise, resolve } = Promise.withResolvers<Answer>()
    const giveUp = (): void => {
      worker?.terminate()
      worker = undefined
      resolve(otherwise)
    }
    const deadline = setTimeout(giveUp, deadlineMs)
    worker.onerror = giveUp
    worker.onmessage = ({ data }: MessageEvent<Answer>): void => resolve(data)
    worker.postMessage(question)
    return promise.finally(() => clearTimeout(deadline))
  }
}
