// What the shared tests need to know of this source. testing/sources.ts explains each field.
const home = {
  fixture: 'lernie-shop',
  to: 'workspaces/shop',
  read: /^workspaces\/shop\/(steps\/|inbox\/|repo\.git\/(objects\/|refs\/|packed-refs$))/,
}

export const profile = {
  fixture: 'lernie-shop',
  textFiles: /\/(steps|inbox)\/.*\.(json|log|md)$/,
  homes: [
    { ...home, path: '.local/share/lernie', variable: 'LERNIE_HOME' },
    { ...home, path: '.local/share/litany', variable: 'LITANY_HOME' },
  ],
  oddRecords: ['lernie-exports'],
  recordFile: ['lernie-shop', /002\/response\.json$/],
  walkedFile: ['lernie-shop', /repo\.git\/refs\/heads\//],
  parts: [
    ['lernie-shop', /\/002$/],
    ['lernie-shop', /\/002\/tools$/],
  ],
  window: { fixture: 'lernie-failures', title: 'Reconcile the March statement', stderr: /keyring is locked/ },
}
