// What the shared tests need to know of this source. testing/sources.ts explains each field.
export const profile = {
  fixture: 'locode-home',
  textFiles: /\.jsonl?$/,
  homes: [
    {
      path: '.locode',
      variable: 'LOCODE_HOME',
      fixture: 'locode-home',
      from: '.locode',
      read: /^sessions\/[^/]+\/(rollout-[^/]+\.jsonl|\.cwd)$/,
    },
  ],
  oddRecords: ['locode-home', 'locode-reserved'],
  recordFile: ['locode-home', /rollout-.*\.jsonl$/],
  walkedFile: ['locode-home', /rollout-/],
  parts: [
    ['locode-home', /\/sessions\/[^/]+$/],
    ['locode-home', /\/rollout-[^/]+$/],
  ],
  window: { fixture: 'locode-home', title: 'The release build broke', stderr: /merged with stdout/ },
}
