import type { ReactNode } from 'react'
import { bisect } from '../../shared/bisect.ts'
import { formatTime } from '../../shared/format.ts'
import type { Outline } from '../../shared/views.ts'
import { moveTo, useOpen } from '../history/store.ts'
import { clampIndex, VirtualList } from '../ui/VirtualList.tsx'

const PROMPT_HEIGHT = 44

export function PromptOutline({ prompts }: Pick<Outline, 'prompts'>): ReactNode {
  const position = useOpen(({ cursor }) => cursor?.position ?? 0)
  const active = bisect(prompts.length, (index) => (prompts[index]?.position ?? 0) > position) - 1
  const go = (index: number): Promise<void> =>
    moveTo({ position: prompts[clampIndex(index, prompts.length)]?.position ?? 0 })
  return (
    <div className="column outline">
      <VirtualList
        id="outline"
        label="Outline"
        count={prompts.length}
        active={active}
        rowHeight={PROMPT_HEIGHT}
        row={(index) => {
          const { label, time } = prompts[index] as Outline['prompts'][number]
          const content = (
            <>
              <span className="minor">{index + 1}</span>
              <span className="two-lines fill">{label}</span>
            </>
          )
          return { content, title: time === null ? label : `${label}\n${formatTime(time)}` }
        }}
        onMove={(by) => go(active + by)}
        onPick={go}
      />
    </div>
  )
}
