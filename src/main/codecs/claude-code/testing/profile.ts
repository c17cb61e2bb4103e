// What the shared tests need to know of this source. testing/sources.ts explains each field.
const IN_HOME = String.raw`(projects/[^/]+/([^/]+\.jsonl|[^/]+/(subagents/.*agent-[^/]+|tool-results/[^/]+))|file-history/.+)`
const cliHome = { fixture: 'claude-subagents', from: '.claude', read: new RegExp(`^${IN_HOME}$`) }
const TASK = 'local-agent-mode-sessions/org/account/local_1'
const RECORDS = [`${TASK}.json`, 'claude-code-sessions/org/account/local_2.json']
const DESKTOP_PRIVATE = [
  'Cookies',
  'config.json',
  'claude_desktop_config.json',
  'Local Storage/leveldb/000003.log',
  'claude-code-sessions/org/account/scheduled-tasks.json',
  'local-agent-mode-sessions/org/account/cowork_settings.json',
  ...['.audit-key', 'audit.jsonl', 'uploads/notes.jsonl', '.claude/.credentials.json', '.claude/.claude.json'].map(
    (name) => `${TASK}/${name}`,
  ),
]

export const profile = {
  fixture: 'claude-subagents',
  textFiles: /\.jsonl?$/,
  homes: [
    { ...cliHome, path: '.claude', variable: 'CLAUDE_CONFIG_DIR' },
    { ...cliHome, path: '.config/claude', variable: 'CLAUDE_CONFIG_DIR' },
    {
      ...cliHome,
      path: '.config/Claude',
      to: `${TASK}/.claude`,
      read: new RegExp(`^(${RECORDS.join('|')}|${TASK}/.claude/${IN_HOME})$`),
      beside: [...RECORDS, ...DESKTOP_PRIVATE],
    },
  ],
  oddRecords: ['claude-edits', 'claude-failures', 'claude-subagents'],
  recordFile: ['claude-edits', /\.jsonl$/],
  walkedFile: ['claude-subagents', /subagents\/agent-/],
  parts: [
    ['claude-subagents', /\/subagents$/],
    ['claude-edits', /\/file-history\/[^/]+$/],
  ],
  window: {
    fixture: 'claude-failures',
    title: 'Check the health endpoint',
    stderr: /Attempt 2 failed\s*500 Internal server error/,
  },
}
