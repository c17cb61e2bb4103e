import type { CommandId } from '../../shared/commands.ts'

/** What can be done with the step at the cursor: the menu of a graph row, and of the Step tab. */
export const STEP_MENU: readonly (readonly CommandId[])[] = [
  ['openChild'],
  ['restoreSnapshot', 'restoreStep', 'revertStep', 'revertTurn'],
  ['tryAgain', 'bisect'],
  ['reviewStep', 'markBase', 'clearBase', 'compare', 'compareDisk'],
  ['rangeStart', 'rangeEnd'],
  ['bookmark', 'copyLink', 'copyNodeId'],
]

/** What can be done with a whole history: the menu of a row in the sidebar, and of the header. */
export const HISTORY_MENU: readonly (readonly CommandId[])[] = [
  ['rename', 'note'],
  ['about', 'verify', 'reveal', 'copyResume', 'copyHistoryId'],
  ['compareAttempts', 'removeFork'],
  ['keep', 'forget'],
]
