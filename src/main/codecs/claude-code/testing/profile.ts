// What the shared tests need to know of this source. testing/sources.ts explains each field.
const IN_HOME = String.raw`(projects/[^/]+/([^/]+\.jsonl|[^/]+/(subagents/.*agent-[^/]+|tool-results/[^/]+))|file-history/.+)`
const cliHome = { fixture: 'claude-subagents', from: '.claude', read: new RegExp(`^${IN_HOME}$`) }

export const profile = {
  fixture: 'claude-subagents',
  textFiles: /\.jsonl?$/,
  homes: [{ ...cliHome, path: '.claude', variable: 'CLAUDE_CONFIG_DIR' }],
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
