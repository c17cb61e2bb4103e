const MINUTE_MS = 60_000
const thisYear = new Intl.DateTimeFormat('en-US', { month: 'short', day: 'numeric' })
const otherYear = new Intl.DateTimeFormat('en-US', { month: 'short', day: 'numeric', year: 'numeric' })

/** "5 min ago", "3 h ago", "Jul 28", "Jul 28, 2024". */
export function ageOf(time: number | null, now = Date.now()): string {
  const year = new Date(time ?? Number.NaN).getFullYear()
  if (time === null || Number.isNaN(year)) return ''
  const minutes = Math.floor((now - time) / MINUTE_MS)
  if (Math.abs(minutes) <= 1) return 'now'
  if (minutes > 0 && minutes < 24 * 60)
    return `${minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h`} ago`
  return (year === new Date(now).getFullYear() ? thisYear : otherYear).format(time)
}
