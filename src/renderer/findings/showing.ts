import type { Finding } from '../../shared/findings.ts'
import { moveTo } from '../history/store.ts'
import { showInspector, showStep, showView } from '../shell/layout.ts'

/** Moves to the finding's step, and to the view that has its evidence. */
export async function showFinding({ kind, node }: Finding): Promise<void> {
  if (kind === 'question') showView('conversation')
  else if (kind !== 'tests-failing') showStep()
  else {
    showView('graph')
    showInspector('stderr')
  }
  await moveTo({ moment: node })
}
