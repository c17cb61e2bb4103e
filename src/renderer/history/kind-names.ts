import type { NodeKind } from '../../shared/model.ts'

export const KIND_NAMES: Record<NodeKind, string> = {
  prompt: 'Prompt',
  step: 'Agent',
  version: 'Version',
  run: 'Run',
  compaction: 'Compaction',
  event: 'Event',
}
