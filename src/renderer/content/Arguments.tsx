// Shows a tool call's input as names and values, with nested values below their name.
import type { ReactNode } from 'react'
import { LivePath } from '../paths/LivePath.tsx'
import { asPath } from '../paths/paths-in-text.ts'
import { Output } from './Output.tsx'

/** A value that exceeds these limits is shown as JSON. */
const MOST = { depth: 4, entries: 60 }
const SHORT_LENGTH = 200

const isNested = (value: unknown): value is object => typeof value === 'object' && value !== null

function Value({ value, depth, maxLines }: { value: unknown; depth: number; maxLines?: number }): ReactNode {
  if (typeof value === 'string' && (value.includes('\n') || value.length > SHORT_LENGTH))
    return <Output text={value} maxLines={maxLines} />
  const target = typeof value === 'string' && asPath(value)
  if (target) return <LivePath target={target}>{value}</LivePath>
  if (!isNested(value)) return <code>{value === '' ? '""' : String(value)}</code>
  const entries = Object.entries(value)
  if (entries.length === 0) return <code>{JSON.stringify(value)}</code>
  if (depth >= MOST.depth || entries.length > MOST.entries)
    return <Output text={JSON.stringify(value, null, 2)} maxLines={maxLines} />
  return (
    <dl className="fields">
      {entries.map(([name, item], index) => (
        <div key={name}>
          <dt>{Array.isArray(value) ? `${index + 1}.` : name}</dt>
          <dd>
            <Value value={item} depth={depth + 1} maxLines={maxLines} />
          </dd>
        </div>
      ))}
    </dl>
  )
}

/** Leaves out the values in `shown`, which are displayed elsewhere. */
export function Arguments({
  input,
  shown,
  maxLines,
}: {
  input: unknown
  shown: readonly unknown[]
  maxLines?: number
}): ReactNode {
  if (!isNested(input))
    return input != null && !shown.includes(input) && <Output text={String(input)} maxLines={maxLines} />
  const rest = Object.entries(input).filter(([, value]) => !shown.includes(value))
  return (
    rest.length > 0 && (
      <div className="call-part">
        <Value value={Array.isArray(input) ? input : Object.fromEntries(rest)} depth={0} maxLines={maxLines} />
      </div>
    )
  )
}
