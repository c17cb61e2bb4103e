const MINUTE_MS = 60_000
const thisYear = new Intl.DateTimeFormat('en-US', { month: 'short', day: 'numeric' })

/** As short as a narrow list needs: "5 min", "3 h", "Jul 28", "2024". */
export function ageOf(time: number | null, now = Date.now()): string {
  if (time === null) return ''
  const minutes = Math.floor((now - time) / MINUTE_MS)
  if (Math.abs(minutes) <= 1) return 'now'
  if (minutes > 0 && minutes < 24 * 60) return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h`
  const year = new Date(time).getFullYear()
  return year === new Date(now).getFullYear() ? thisYear.format(time) : String(year || '')
}
