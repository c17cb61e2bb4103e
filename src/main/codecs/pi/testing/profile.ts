// What the shared tests need to know of this source. testing/sources.ts explains each field.
export const profile = {
  fixture: 'pi-chess',
  textFiles: /\.jsonl$/,
  homes: [
    {
      path: '.pi/agent',
      variable: 'PI_CODING_AGENT_DIR',
      fixture: 'pi-chess',
      from: '.pi/agent',
      read: /^sessions\/.+\.jsonl$/,
      beside: ['oauth.json', 'mcp-auth.json', 'models.json', 'mcp.json', 'extensions/notes/log.jsonl'],
    },
  ],
  oddRecords: ['pi-chess', 'pi-legacy', 'pi-trains'],
  recordFile: ['pi-trains', /\.jsonl$/],
  walkedFile: ['pi-chess', /\.jsonl$/],
  parts: [
    ['pi-chess', /\/sessions\/[^/]+$/],
    ['pi-chess', /\.jsonl$/],
  ],
  window: { fixture: 'pi-trains', title: 'Midnight delays', stderr: /midnight: got -1430/ },
}
