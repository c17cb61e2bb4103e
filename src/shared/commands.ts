// The one table behind the menu, the command palette, context menus and the shortcut help.

export const MENUS = ['File', 'Find', 'View', 'Go', 'Files', 'Keep', 'Help'] as const

export interface Command {
  label: string
  menu: (typeof MENUS)[number]
  /** In Electron's accelerator notation. */
  keys?: string
  /** The menu has a separator above this command. */
  divided?: boolean
}

const table = {
  openFolder: { menu: 'File', label: 'Open folder…', keys: 'CmdOrCtrl+O' },
  openFile: { menu: 'File', label: 'Open file…', keys: 'CmdOrCtrl+Shift+O' },
  openExample: { menu: 'File', label: 'Open the example' },
  export: { menu: 'File', label: 'Share…', keys: 'CmdOrCtrl+E', divided: true },
  about: { menu: 'File', label: 'About this history…' },
  verify: { menu: 'File', label: 'Verify this history' },
  showDismissed: { menu: 'File', label: 'Show dismissed findings again' },
  reveal: { menu: 'File', label: 'Reveal in the file manager' },
  copyResume: { menu: 'File', label: 'Copy the resume command', keys: 'CmdOrCtrl+Shift+C', divided: true },
  copyHistoryId: { menu: 'File', label: 'Copy the history’s id' },
  copyNodeId: { menu: 'File', label: 'Copy the step’s id' },
  copyLink: { menu: 'File', label: 'Copy link to this step', keys: 'L' },
  settings: { menu: 'File', label: 'Settings', keys: 'CmdOrCtrl+,', divided: true },

  star: { menu: 'Keep', label: 'Star or unstar', keys: 'S' },
  rename: { menu: 'Keep', label: 'Rename…', keys: 'F2' },
  note: { menu: 'Keep', label: 'Write a note…', keys: 'N' },
  bookmark: { menu: 'Keep', label: 'Bookmark this step…', keys: 'K' },
  keep: { menu: 'Keep', label: 'Keep a copy now', divided: true },
  putBack: { menu: 'Keep', label: 'Put back where its agent finds it…' },
  forget: { menu: 'Keep', label: 'Forget this history…' },
  storage: { menu: 'Keep', label: 'Storage settings', divided: true },

  search: { menu: 'Find', label: 'Search every history', keys: 'CmdOrCtrl+Shift+F' },
  find: { menu: 'Find', label: 'Find in this history', keys: 'CmdOrCtrl+F' },
  nextMatch: { menu: 'Find', label: 'Next match', keys: 'F3' },
  previousMatch: { menu: 'Find', label: 'Previous match', keys: 'Shift+F3' },
  focusLibrary: { menu: 'Find', label: 'Go to the list of histories', keys: 'CmdOrCtrl+L' },

  palette: { menu: 'View', label: 'Command palette', keys: 'CmdOrCtrl+K' },
  home: { menu: 'View', label: 'Home', keys: 'H' },
  showGraph: { menu: 'View', label: 'Graph', keys: '1', divided: true },
  showConversation: { menu: 'View', label: 'Conversation', keys: '2' },
  showChanges: { menu: 'View', label: 'Changes', keys: '3' },
  showFiles: { menu: 'View', label: 'Files', keys: '4' },
  showStep: { menu: 'View', label: 'Step', keys: '5' },
  showStderr: { menu: 'View', label: 'Stderr', keys: '6' },
  showProblems: { menu: 'View', label: 'Problems', keys: '7' },
  showRaw: { menu: 'View', label: 'Raw record', keys: '8' },
  showRequest: { menu: 'View', label: 'What the model saw…', keys: 'W' },
  brief: { menu: 'View', label: 'Only prompts and answers', keys: 'A', divided: true },
  outline: { menu: 'View', label: 'Outline of the prompts', keys: 'Shift+A' },
  toggleCosts: { menu: 'View', label: 'Cost of each step' },
  toggleTimes: { menu: 'View', label: 'Duration of each step' },
  toggleSidebar: { menu: 'View', label: 'Show or hide the sidebar', keys: 'CmdOrCtrl+Shift+B', divided: true },
  toggleTimeline: { menu: 'View', label: 'Expand or collapse the timeline', keys: 'CmdOrCtrl+Shift+T' },
  toggleInspector: { menu: 'View', label: 'Show or hide the inspector', keys: 'CmdOrCtrl+Shift+I' },
  notifications: { menu: 'View', label: 'Turn notifications on or off' },
  usage: { menu: 'View', label: 'Usage and cost', keys: 'CmdOrCtrl+U', divided: true },
  timelineIn: { menu: 'View', label: 'Zoom the timeline in', keys: '=', divided: true },
  timelineOut: { menu: 'View', label: 'Zoom the timeline out', keys: '-' },
  timelineFit: { menu: 'View', label: 'Fit the timeline', keys: '0' },
  rangeStart: { menu: 'View', label: 'Start the range here', keys: 'I' },
  rangeEnd: { menu: 'View', label: 'End the range here', keys: 'O' },
  themeSystem: { menu: 'View', label: 'Theme: follow the system', divided: true },
  themeLight: { menu: 'View', label: 'Theme: light' },
  themeDark: { menu: 'View', label: 'Theme: dark' },
  zoomIn: { menu: 'View', label: 'Larger text', keys: 'CmdOrCtrl+=', divided: true },
  zoomOut: { menu: 'View', label: 'Smaller text', keys: 'CmdOrCtrl+-' },
  zoomReset: { menu: 'View', label: 'Normal text size', keys: 'CmdOrCtrl+0' },

  back: { menu: 'Go', label: 'Back', keys: 'Alt+Left' },
  forward: { menu: 'Go', label: 'Forward', keys: 'Alt+Right' },
  togglePlay: { menu: 'Go', label: 'Play or pause', keys: 'Space', divided: true },
  faster: { menu: 'Go', label: 'Play faster', keys: ']' },
  slower: { menu: 'Go', label: 'Play slower', keys: '[' },
  next: { menu: 'Go', label: 'Next step', keys: 'Right', divided: true },
  previous: { menu: 'Go', label: 'Previous step', keys: 'Left' },
  first: { menu: 'Go', label: 'Start of the branch', keys: 'Shift+Left' },
  last: { menu: 'Go', label: 'End of the branch', keys: 'Shift+Right' },
  nextPrompt: { menu: 'Go', label: 'Next prompt', keys: 'P', divided: true },
  previousPrompt: { menu: 'Go', label: 'Previous prompt', keys: 'Shift+P' },
  nextEdit: { menu: 'Go', label: 'Next edit', keys: 'E' },
  previousEdit: { menu: 'Go', label: 'Previous edit', keys: 'Shift+E' },
  nextFailure: { menu: 'Go', label: 'Next failure', keys: 'F' },
  previousFailure: { menu: 'Go', label: 'Previous failure', keys: 'Shift+F' },
  goTo: { menu: 'Go', label: 'Go to a step by its id…', keys: 'CmdOrCtrl+G', divided: true },
  openChild: { menu: 'Go', label: 'Open the subagent', keys: 'Alt+Down' },
  openParent: { menu: 'Go', label: 'Open the parent history', keys: 'Alt+Up' },

  changedFiles: { menu: 'Files', label: 'History of a file…', keys: 'CmdOrCtrl+Shift+H' },
  restoreFile: { menu: 'Files', label: 'Restore this file…', keys: 'R', divided: true },
  restoreSnapshot: { menu: 'Files', label: 'Restore to here…', keys: 'Shift+R' },
  restoreStep: { menu: 'Files', label: 'Restore only this step’s files…' },
  reviewStep: { menu: 'Files', label: 'Show this step in Changes' },
  reviewComments: { menu: 'Files', label: 'Review comments…' },
  copyReview: { menu: 'Files', label: 'Copy the review as a prompt' },
  revertStep: { menu: 'Files', label: 'Revert this step…', keys: 'Z' },
  revertTurn: { menu: 'Files', label: 'Revert this turn…', keys: 'Shift+Z' },
  tryAgain: { menu: 'Files', label: 'Try again from here…', keys: 'Y' },
  compareAttempts: { menu: 'Files', label: 'Compare with the first attempt…' },
  removeFork: { menu: 'Files', label: 'Remove this attempt’s fork…' },
  bisect: { menu: 'Files', label: 'Find the step that broke this…' },
  undoRestore: { menu: 'Files', label: 'Undo the last restore…', keys: 'U' },
  redoRestore: { menu: 'Files', label: 'Redo the undone restore…' },
  pastRestores: { menu: 'Files', label: 'Past restores', keys: 'Shift+U' },
  recorder: { menu: 'Files', label: 'Recorder settings' },
  toggleSide: { menu: 'Files', label: 'Files before or after the step', keys: 'T', divided: true },
  blame: { menu: 'Files', label: 'Who wrote each line', keys: 'B' },
  markBase: { menu: 'Files', label: 'Compare from here', keys: 'M', divided: true },
  clearBase: { menu: 'Files', label: 'Clear the compare mark', keys: 'Shift+M' },
  compare: { menu: 'Files', label: 'Compare with the marked step…', keys: 'C' },
  compareDisk: { menu: 'Files', label: 'Compare with the disk…', keys: 'Shift+C' },

  explain: { menu: 'Help', label: 'Show the tooltips of the selected row', keys: 'F1' },
  shortcuts: { menu: 'Help', label: 'Keyboard shortcuts', keys: '?' },
} as const satisfies Record<string, Command>

export type CommandId = keyof typeof table

export const COMMANDS: Record<CommandId, Command> = table
export const COMMAND_IDS = Object.keys(table) as CommandId[]
