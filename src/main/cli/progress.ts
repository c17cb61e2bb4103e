import type { Watch } from '../engine/reading.ts'

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

/** A library listens for these once it is loaded, and a listener is not heard until long work pauses. */
export function stopAtOnceOnSignals(): void {
  for (const signal of STOP_SIGNALS) process.removeAllListeners(signal)
}

/** Shows progress on a terminal, and turns Ctrl+C into a cancel, so that no half-written file stays behind. */
export async function watched<T>(doing: string, work: (watch: Watch) => Promise<T>): Promise<T> {
  const controller = new AbortController()
  const cancel = (): void => controller.abort()
  let shown = ''
  const show = (line: string): void => {
    if (process.stderr.isTTY && line !== shown) process.stderr.write(`\r\x1b[K${line}`)
    shown = line
  }
  for (const signal of STOP_SIGNALS) process.on(signal, cancel)
  try {
    return await work({
      signal: controller.signal,
      onProgress: (done) => show(`${doing}… ${Math.floor(done * 100)}%`),
    })
  } finally {
    show('')
    for (const signal of STOP_SIGNALS) process.off(signal, cancel)
  }
}
