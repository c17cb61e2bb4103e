// The rules for imports: no cycles, and each folder imports only from the layers below it.

/** The folders of src/main, from the top layer down. Folders in one layer do not import each other. */
const LAYERS = [
  ['desktop', 'cli'],
  ['engine'],
  ['keep', 'fork', 'bisect'],
  ['export'],
  ['review', 'usage'],
  ['library', 'restore'],
  ['codecs', 'recorder', 'findings'],
  ['files'],
  ['history', 'vault'],
  ['storage', 'secrets'],
  ['io'],
]

/** @param {string[]} folders */
const inMain = (folders) => `^src/main/(${folders.join('|')})/`

const layerRules = LAYERS.flatMap((layer, depth) =>
  layer.map((folder) => ({
    name: `${folder}-imports-only-lower-layers`,
    from: { path: inMain([folder]) },
    to: { path: '^src/', pathNot: ['^src/shared/', inMain([folder, ...LAYERS.slice(depth + 1).flat()])] },
  })),
)

const rules = [
  { name: 'no-cycles', from: {}, to: { circular: true } },
  {
    name: 'no-cycles-between-renderer-folders',
    scope: 'folder',
    from: { path: '^src/renderer/' },
    to: { circular: true },
  },
  { name: 'no-unresolved-imports', from: {}, to: { path: '^\\.', pathNot: '\\?worker$', couldNotResolve: true } },
  ...layerRules,
  {
    name: 'desktop-and-cli-go-through-the-engine',
    from: { path: inMain(['desktop', 'cli']) },
    to: { path: inMain(LAYERS.slice(2).flat()) },
  },
  {
    name: 'only-a-codec-knows-its-format',
    from: { pathNot: inMain(['codecs']) },
    to: { path: '^src/main/codecs/[^/]+/' },
  },
  {
    name: 'only-desktop-and-preload-import-electron',
    from: { pathNot: [inMain(['desktop']), '^src/preload/'] },
    to: { path: '(^|node_modules/)electron(/|$)' },
  },
  {
    name: 'no-node-outside-main',
    from: { path: '^src/(shared|renderer|preload)/' },
    to: { dependencyTypes: ['core'] },
  },
  {
    name: 'outside-main-only-shared-is-imported',
    from: { path: '^src/(shared|renderer|preload)/' },
    to: { path: '^src/', pathNot: '^src/(shared|$1)/' },
  },
]

export default {
  forbidden: rules.map((rule) => ({ ...rule, severity: 'error' })),
  options: {
    // Imports of types count too.
    tsPreCompilationDeps: true,
    exclude: '\\.test\\.ts$|/(testing|fixtures)/',
    doNotFollow: { path: 'node_modules' },
  },
}
