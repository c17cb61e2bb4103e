// What the shared tests need to know of this source. testing/sources.ts explains each field.
export const profile = {
  fixture: 'copilot-bakery',
  textFiles: /(events\.jsonl|workspace\.yaml|index\.json)$/,
  homes: [
    {
      path: '.copilot',
      variable: 'COPILOT_HOME',
      fixture: 'copilot-bakery',
      from: '.copilot',
      read: /^session-state\/[^/]+\/(events\.jsonl|workspace\.yaml|rewind-file-snapshots\/.+)$/,
      beside: [
        'config.json',
        'mcp-config.json',
        'mcp-oauth-config/tokens.json',
        'mcp-secrets/notes',
        'ide/window.lock',
        'logs/process-1.log',
        'session-store.db',
      ],
    },
  ],
  oddRecords: ['copilot-bakery', 'copilot-library'],
  recordFile: ['copilot-bakery', /e390e113[^/]+\/events\.jsonl$/],
  walkedFile: ['copilot-bakery', /e390e113[^/]+\/events\.jsonl$/],
  parts: [
    ['copilot-bakery', /\/session-state\/e390e113[^/]+$/],
    ['copilot-bakery', /e390e113[^/]+\/events\.jsonl$/],
  ],
  window: { fixture: 'copilot-bakery', title: 'Four loaves get the wrong amount', stderr: /wanted 2000, got 504/ },
}
