// What the shared tests need to know of this source. testing/sources.ts explains each field.
export const profile = {
  fixture: 'basis-cli',
  textFiles: /\.jsonl?$|\/workspace$/,
  homes: [
    {
      path: '.local/share/basis',
      variable: 'BASIS_DATA_DIR',
      fixture: 'basis-cli',
      from: 'basis',
      read: /^workspaces\//,
    },
  ],
  oddRecords: ['basis-file-store', 'basis-real-files'],
  recordFile: ['basis-file-store', /transcript\.jsonl$/],
  walkedFile: ['basis-file-store', /transcript\.jsonl$/],
  parts: [
    ['basis-cli', /\/store$/],
    ['basis-cli', /\/runtime\.sqlite$/],
    ['basis-file-store', /\/agents\/agent-[^/]+$/],
  ],
  window: { fixture: 'basis-cli', title: 'Write release notes', stderr: /401/ },
}
