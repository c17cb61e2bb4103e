// A call's input, laid out: a name beside each value, and what is nested below its name.
import type { ReactNode } from 'react'
import { Output } from './Output.tsx'

/** Past these, the rest is shown as JSON. */
const MOST = { depth: 4, entries: 60 }
const SHORT_LENGTH = 200

const isNested = (value: unknown): value is object => typeof value === 'object' && value !== null

function Value({ value, depth, most }: { value: unknown; depth: number; most?: number }): ReactNode {
  if (typeof value === 'string' && (value.includes('\n') || value.length > SHORT_LENGTH))
    return <Output text={value} most={most} />
  if (!isNested(value)) return <code>{value === '' ? '""' : String(value)}</code>
  const entries = Object.entries(value)
  if (entries.length === 0) return <code>{JSON.stringify(value)}</code>
  if (depth >= MOST.depth || entries.length > MOST.entries)
    return <Output text={JSON.stringify(value, null, 2)} most={most} />
  return (
    <dl className="fields">
      {entries.map(([name, item], index) => (
        <div key={name}>
          <dt>{Array.isArray(value) ? `${index + 1}.` : name}</dt>
          <dd>
            <Value value={item} depth={depth + 1} most={most} />
          </dd>
        </div>
      ))}
    </dl>
  )
}

/** Without the values that are `shown` elsewhere. */
export function Arguments({
  input,
  shown,
  most,
}: {
  input: unknown
  shown: readonly unknown[]
  most?: number
}): ReactNode {
  if (!isNested(input)) return input != null && !shown.includes(input) && <Output text={String(input)} most={most} />
  const rest = Object.entries(input).filter(([, value]) => !shown.includes(value))
  return (
    rest.length > 0 && (
      <div className="call-part">
        <Value value={Array.isArray(input) ? input : Object.fromEntries(rest)} depth={0} most={most} />
      </div>
    )
  )
}
