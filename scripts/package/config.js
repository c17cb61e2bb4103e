// What electron-builder makes, on each platform.
export const OUTPUT = 'dist'
export const STAGED_APP = `${OUTPUT}/app`

const BUNDLE = { ext: 'backtrail', name: 'Backtrail bundle' }

/** @type {import('electron-builder').Configuration} */
export const CONFIG = {
  appId: 'app.backtrail.desktop',
  directories: { app: STAGED_APP, output: OUTPUT, buildResources: 'resources' },
  // biome-ignore lint/suspicious/noTemplateCurlyInString: electron-builder expands these
  artifactName: '${name}-${version}-${os}-${arch}.${ext}',
  extraResources: [{ from: 'resources', filter: ['example/**', 'skills/**', 'icon.png'] }],
  electronLanguages: ['en-US', 'en'],
  // The one native module ships prebuilt for Node-API, which every Electron has.
  npmRebuild: false,
  publish: null,
  protocols: [{ name: 'Backtrail link', schemes: ['backtrail'] }],
  electronFuses: {
    runAsNode: false,
    enableNodeOptionsEnvironmentVariable: false,
    enableNodeCliInspectArguments: false,
    grantFileProtocolExtraPrivileges: false,
    onlyLoadAppFromAsar: true,
    enableEmbeddedAsarIntegrityValidation: true,
    resetAdHocDarwinSignature: true,
  },
  linux: {
    // electron-builder's deb target downloads its tools, so deb.js makes that one.
    target: 'dir',
    executableName: 'backtrail',
    extraFiles: [{ from: 'resources/linux/backtrail', to: 'bin/backtrail' }],
  },
  mac: {
    target: 'dmg',
    category: 'public.app-category.developer-tools',
    extendInfo: {
      // Every hook starts this binary, and its Dock icon would appear before any code could hide it. The window shows it.
      LSUIElement: true,
      // The second lets the Dock icon take a drop, without becoming the default app of anything else.
      CFBundleDocumentTypes: [
        {
          CFBundleTypeName: BUNDLE.name,
          CFBundleTypeRole: 'Viewer',
          LSHandlerRank: 'Owner',
          CFBundleTypeExtensions: [BUNDLE.ext],
        },
        {
          CFBundleTypeName: 'Agent history',
          CFBundleTypeRole: 'Viewer',
          LSHandlerRank: 'Alternate',
          LSItemContentTypes: ['public.folder', 'public.data'],
        },
      ],
    },
  },
  win: { target: 'nsis', fileAssociations: [BUNDLE] },
}
