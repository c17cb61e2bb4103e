// What the shared tests need to know of this source. testing/sources.ts explains each field.
const DATA = '.local/share/opencode'
const IN_REPOSITORY = String.raw`(\w+/)+(config|info/exclude|objects/.+)`

export const profile = {
  fixture: 'opencode-edits',
  textFiles: /\.json$/,
  homes: [
    {
      path: DATA,
      fixture: 'opencode-upgraded',
      from: DATA,
      read: new RegExp(`^(opencode\\.db|storage/(session|message|part)/.+|snapshot/${IN_REPOSITORY})$`),
      beside: [
        'mcp-auth.json',
        'opencode.json',
        'log/opencode.log',
        'storage/session_share/ses_1.json',
        'storage/share/ses_1.json',
        'worktree/checkout/notes.jsonl',
      ],
    },
  ],
  oddRecords: ['opencode-messy-json'],
  recordFile: ['opencode-messy-json', /\/part\/.*\.json$/],
  walkedFile: ['opencode-messy-json', /\/session\/.*\.json$/],
  parts: [
    ['opencode-edits', /\/opencode\.db$/],
    ['opencode-edits', /\/snapshot$/],
    ['opencode-messy-json', /\/storage\/message\/[^/]+$/],
  ],
  window: { fixture: 'opencode-branches', title: 'Reconcile January', stderr: /credit balance is too low/ },
}
