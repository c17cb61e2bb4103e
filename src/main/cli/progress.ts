import type { ProgressOptions } from '../engine/reading.ts'

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

/**
 * Restores the default handling of these signals. A dependency adds listeners when it is loaded, and a listener cannot
 * run until synchronous work pauses, which would delay Ctrl+C.
 */
export function stopAtOnceOnSignals(): void {
  for (const signal of STOP_SIGNALS) process.removeAllListeners(signal)
}

/** Shows progress on a terminal, and turns Ctrl+C into a cancel, so that no half-written file stays behind. */
export async function withProgress<T>(label: string, work: (watch: ProgressOptions) => Promise<T>): Promise<T> {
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
      onProgress: (done) => show(`${label}… ${Math.floor(done * 100)}%`),
    })
  } finally {
    show('')
    for (const signal of STOP_SIGNALS) process.off(signal, cancel)
  }
}
