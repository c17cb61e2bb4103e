// What the shared tests need to know of this source. testing/sources.ts explains each field.
export const profile = {
  fixture: 'codex-branches',
  textFiles: /\.jsonl$/,
  homes: [
    {
      path: '.codex',
      variable: 'CODEX_HOME',
      fixture: 'codex-branches',
      from: '.codex',
      read: /^((sessions\/\d{4}\/\d\d\/\d\d|archived_sessions)\/rollout-[^/]+\.jsonl(\.zst)?|session_index\.jsonl)$/,
      beside: [
        'work.config.toml',
        'secrets/local.age',
        '.sandbox-secrets/sandbox_users.json',
        'shell_snapshots/01a2b1a9.sh',
        'logs_2.sqlite',
        'log/codex-tui.log',
        'installation_id',
      ],
    },
  ],
  oddRecords: ['codex-edits', 'codex-failures'],
  recordFile: ['codex-edits', /rollout-.*\.jsonl$/],
  walkedFile: ['codex-branches', /sessions\/\d+\/.*\.jsonl$/],
  parts: [
    ['codex-edits', /\/sessions\/\d{4}\/\d\d$/],
    ['codex-edits', /\/rollout-[^/]+$/],
  ],
  window: { fixture: 'codex-edits', title: 'The balance is wrong', stderr: /expected 650 but got 1150/ },
}
