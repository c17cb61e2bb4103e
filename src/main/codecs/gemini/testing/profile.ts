// What the shared tests need to know of this source. testing/sources.ts explains each field.
const IN_PROJECT = String.raw`(\.project_root|chats/.+\.jsonl?|tool-outputs/session-[^/]+/[^/]+|checkpoints/[^/]+\.json)`
const IN_SHADOW = '(objects/.+|refs/heads/main|packed-refs)'
const home = {
  from: '.gemini',
  read: new RegExp(String.raw`^(projects\.json|tmp/[^/]+/${IN_PROJECT}|history/[^/]+/\.git/${IN_SHADOW})$`),
  beside: [
    'oauth_creds.json',
    'gemini-credentials.json',
    'google_accounts.json',
    'mcp-oauth-tokens.json',
    'a2a-oauth-tokens.json',
    'extensions/notes/.env',
    'history/kiln/.gitconfig',
    ...['logs.json', 'shell_history', 'logs/session-1.jsonl', 'checkpoint-tag.json'].map((name) => `tmp/kiln/${name}`),
  ],
}

export const profile = {
  fixture: 'gemini-ledger',
  textFiles: /(\.jsonl?|\.project_root)$/,
  homes: [
    { ...home, path: '.gemini', fixture: 'gemini-upgraded' },
    { ...home, path: '.cache/.gemini', fixture: 'gemini-ledger' },
  ],
  oddRecords: ['gemini-garden', 'gemini-ledger', 'gemini-upgraded'],
  recordFile: ['gemini-ledger', /4edf63f3\.jsonl$/],
  walkedFile: ['gemini-ledger', /38881488[^/]*\.jsonl$/],
  parts: [
    ['gemini-ledger', /\/chats$/],
    ['gemini-ledger', /\/chats\/[^/.]+$/],
    ['gemini-ledger', /4edf63f3\.jsonl$/],
  ],
  window: { fixture: 'gemini-ledger', title: 'The balance is wrong', stderr: /balance: wanted 650, got 1150/ },
}
