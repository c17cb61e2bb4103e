// Formats numbers, sizes and times the same way in the window, the terminal and exports.
import type { HistoryNode, Tokens } from './model.ts'

// Created on first use, because creating it would add 15 ms to the start of every command.
let compact: Intl.NumberFormat | undefined

export const DAY_MS = 86_400_000

export function counted(count: number, singular: string, plural = `${singular}s`): string {
  return `${count.toLocaleString('en-US')} ${count === 1 ? singular : plural}`
}

export function compactNumber(value: number): string {
  compact ??= new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 })
  return compact.format(value)
}

export function tokenTotal({ input, output, cacheRead, cacheWrite }: Tokens): number {
  return input + output + cacheRead + cacheWrite
}

/** Returns one line for each kind of token. */
export function describeTokens({ input, output, cacheRead, cacheWrite }: Tokens): string {
  return Object.entries({ input, output, 'read from cache': cacheRead, 'written to cache': cacheWrite })
    .map(([name, count]) => `${count.toLocaleString('en-US')} ${name}`)
    .join('\n')
}

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return counted(bytes, 'byte')
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(1)} GB`
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`
  const minutes = Math.floor(ms / 60_000)
  if (minutes < 60) return `${minutes} min ${Math.floor(ms / 1000) % 60} s`
  const hours = Math.floor(minutes / 60)
  return hours < 48 ? `${hours} h ${minutes % 60} min` : `${Math.round(hours / 24)} days`
}

/** "2026-07-28 09:14:02", in local time. */
export function formatTime(time: number): string {
  const local = new Date(time - new Date(time).getTimezoneOffset() * 60_000)
  return Number.isNaN(local.getTime()) ? '' : local.toISOString().replace('T', ' ').slice(0, -5)
}

/** "2026-07-28", in local time. */
export const formatDay = (time: number): string => formatTime(time).slice(0, 10)

/** "2026-07-28 09:14", in local time. */
export const formatMinute = (time: number): string => formatTime(time).slice(0, -3)

/** "09:14", in local time. */
export const formatTimeOfDay = (time: number): string => formatMinute(time).slice(-5)

type Timed = Pick<HistoryNode, 'time' | 'endTime' | 'tools'>

/** When the node's last recorded activity ended. */
export function endOf({ time, endTime, tools }: Timed): number | null {
  let end = endTime ?? time
  for (const tool of tools ?? []) if (tool.end !== null && tool.end > (end ?? 0)) end = tool.end
  return end
}

export function durationOf(node: Timed): number | null {
  const end = endOf(node)
  return node.time !== null && end !== null && end > node.time ? end - node.time : null
}

export const NO_PROJECT = 'No recorded workspace'

export const shortHash = (hash: string): string => hash.slice(0, 7)
