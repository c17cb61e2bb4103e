// What the shared tests need to know of this source. testing/sources.ts explains each field.
export const profile = {
  fixture: 'zenith-datadir',
  textFiles: /\.jsonl?$/,
  homes: [
    {
      path: '.local/share/zenith',
      variable: 'ZENITH_DATA_DIR',
      fixture: 'zenith-datadir',
      from: 'zenith',
      read: /^docs\//,
    },
  ],
  oddRecords: ['zenith-datadir'],
  recordFile: ['zenith-datadir', /versions\.jsonl$/],
  walkedFile: ['zenith-datadir', /versions\.jsonl$/],
  parts: [
    ['zenith-datadir', /\/docs\/[^/]+$/],
    ['zenith-cli', /\/scratch$/],
  ],
  window: { fixture: 'zenith-datadir', title: 'banner.zen', stderr: /no node with id rect.cta/, isDocument: true },
}
