import './inspector.css'
import type { ReactNode } from 'react'
import { type Layout, show, useLayout } from '../app/layout.ts'
import { useIsCounted } from '../changes/store.ts'
import { Files } from '../files/Files.tsx'
import { useSide } from '../files/store.ts'
import { useSettledCursor } from '../history/scrubbing.ts'
import { useOpen } from '../history/store.ts'
import { useDiagnosticCount } from '../history/tab-counts.ts'
import { type Tab, Tabs } from '../ui/Tabs.tsx'
import { useCall } from '../ui/use-call.ts'
import { Detail } from './Detail.tsx'
import { Problems } from './Problems.tsx'
import { Raw } from './Raw.tsx'
import { Stderr } from './Stderr.tsx'
import { useProblems } from './verification.ts'

export function Inspector(): ReactNode {
  const current = useLayout(({ inspector }) => inspector)
  const { key, revision, files } = useOpen(({ info }) => info)
  const diagnosticCount = useDiagnosticCount()
  const { count: problemCount } = useProblems()
  const node = useSettledCursor().node.id
  const side = useSide()
  const isListed = useIsCounted() || current === 'files'
  const listing = useCall('files', files && isListed ? [key, node, side] : null, revision)
  const changed = isListed ? listing.value?.filter(({ change, harness }) => change && !harness) : undefined
  const tabs: Tab<Layout['inspector']>[] = [
    { name: 'detail', label: 'Detail' },
    { name: 'files', label: 'Files', count: changed?.length },
    { name: 'stderr', label: 'Stderr', count: diagnosticCount, isAlarming: true },
    { name: 'raw', label: 'Raw' },
    { name: 'problems', label: 'Problems', count: problemCount, isAlarming: true },
  ]
  return (
    <Tabs label="Inspector" tabs={tabs} current={current} onChange={(inspector) => show({ inspector })}>
      {current === 'detail' && <Detail />}
      {current === 'files' && (
        <Files
          entries={listing.value}
          node={listing.args?.[1] ?? node}
          side={listing.args?.[2] ?? side}
          error={listing.error}
        />
      )}
      {current === 'stderr' && <Stderr />}
      {current === 'raw' && <Raw />}
      {current === 'problems' && <Problems />}
    </Tabs>
  )
}
