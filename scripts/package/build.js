// Builds the desktop app for this platform, into dist/.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { reportingSetupErrors, say } from '../../bin/setup/host.js'
import { makeReady, npmInstall } from '../ready.js'
import { CONFIG, OUTPUT, STAGED_APP } from './config.js'
import { buildDeb } from './deb.js'

const APP_FILES = ['LICENSE', 'package-lock.json', 'bin/packaged.js', 'bin/window.js', 'bin/setup/host.js', 'out']

/** The app gets a manifest of its own: it has another entry point, and Electron is its host and no dependency. */
function stageApp() {
  const { bin, files, scripts, devDependencies, ...manifest } = JSON.parse(readFileSync('package.json', 'utf8'))
  const { electron, ...dependencies } = manifest.dependencies
  for (const path of APP_FILES) cpSync(path, join(STAGED_APP, path), { recursive: true })
  const staged = { ...manifest, main: 'bin/packaged.js', dependencies }
  writeFileSync(join(STAGED_APP, 'package.json'), JSON.stringify(staged, null, 2))
  npmInstall(STAGED_APP, ['--prefer-offline'])
  return staged
}

await reportingSetupErrors(async () => {
  const executable = makeReady()
  rmSync(OUTPUT, { recursive: true, force: true })
  const manifest = stageApp()

  // On Linux the runtime at hand is packed, so that nothing is downloaded.
  const electronDist = process.platform === 'linux' ? dirname(executable) : undefined
  const electronVersion = electronDist && readFileSync(join(electronDist, 'version'), 'utf8').trim()
  /** @type {string[]} */
  const apps = []
  /** @param {{ appOutDir: string }} packed */
  function afterPack({ appOutDir }) {
    // Electron's welcome app, which comes along with a runtime that is copied.
    rmSync(join(appOutDir, 'resources/default_app.asar'), { force: true })
    apps.push(appOutDir)
  }
  // Imported late, since a fresh clone has only just installed it.
  const { build } = await import('electron-builder')
  const installers = await build({
    publish: 'never',
    config: { ...CONFIG, electronDist, electronVersion, afterPack },
  })
  rmSync(STAGED_APP, { recursive: true })
  for (const path of [...apps, ...installers]) say(`Built ${path}`)
  if (process.platform === 'linux') for (const app of apps) say(`Built ${buildDeb(app, manifest)}`)
})
