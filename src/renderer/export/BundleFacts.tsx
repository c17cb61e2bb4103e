import type { ReactNode } from 'react'
import { type BundlePlan, describeBundle } from '../../shared/keeping.ts'
import { Notice, Pending } from '../ui/notices.tsx'

export function BundleFacts({ plan, error }: { plan: BundlePlan | undefined; error: string | undefined }): ReactNode {
  if (!plan) return error === undefined ? <div className="muted">Looking for secrets…</div> : <Pending error={error} />
  const [holds, secrets, ...rest] = describeBundle(plan)
  return (
    <>
      <div>{[holds, ...rest].join(' ')}</div>
      <Notice severity={plan.secrets > 0 ? 'warning' : 'info'}>{secrets}</Notice>
    </>
  )
}
