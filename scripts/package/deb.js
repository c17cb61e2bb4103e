// Makes a Debian package of the unpacked app, with dpkg-deb.
import { execFileSync } from 'node:child_process'
import { chmodSync, cpSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { hasProgram, run } from '../../bin/setup/host.js'
import { installPackages, LIBRARY_PACKAGES } from '../../bin/setup/system.js'
import { OUTPUT } from './config.js'

const APP = 'opt/backtrail'
const FILES = {
  'usr/share/applications/backtrail.desktop': 'resources/linux/backtrail.desktop',
  'usr/share/mime/packages/backtrail.xml': 'resources/linux/backtrail.xml',
  'usr/share/icons/hicolor/512x512/apps/backtrail.png': 'resources/icon.png',
  'usr/share/icons/hicolor/scalable/apps/backtrail.svg': 'resources/icon.svg',
  'usr/share/doc/backtrail/copyright': 'LICENSE',
}
const SETUID_ROOT = 0o4755

/**
 * @param {string} app the unpacked app's folder
 * @param {{ name: string, version: string, author: string, description: string }} manifest
 * @returns {string} the package's path
 */
export function buildDeb(app, { name, version, author, description }) {
  if (!hasProgram('dpkg-deb')) installPackages('dpkg-deb, which makes the .deb', ['dpkg'])
  const root = join(OUTPUT, 'deb')
  cpSync(app, join(root, APP), { recursive: true, verbatimSymlinks: true })
  for (const [to, from] of Object.entries(FILES)) cpSync(from, join(root, to))
  mkdirSync(join(root, 'usr/bin'))
  symlinkSync(`/${APP}/bin/backtrail`, join(root, 'usr/bin/backtrail'))

  const architecture = process.arch === 'x64' ? 'amd64' : process.arch
  const control = {
    Package: name,
    // In Debian's order it is a tilde that puts a pre-release before its release.
    Version: version.replace('-', '~'),
    Architecture: architecture,
    Maintainer: author,
    'Installed-Size': Number.parseInt(execFileSync('du', ['-sk', root], { encoding: 'utf8' }), 10),
    Depends: LIBRARY_PACKAGES.join(', '),
    Recommends: 'xdg-utils',
    Section: 'devel',
    Priority: 'optional',
    Description: `viewer for the histories of coding agents\n ${description}`,
  }
  mkdirSync(join(root, 'DEBIAN'))
  const fields = Object.entries(control).map(([field, value]) => `${field}: ${value}\n`)
  writeFileSync(join(root, 'DEBIAN/control'), fields.join(''))

  // The builder's umask must not decide who can run the app.
  run('chmod', ['-R', 'u=rwX,go=rX', root])
  // Chromium sandboxes itself through this helper where the system denies it user namespaces.
  chmodSync(join(root, APP, 'chrome-sandbox'), SETUID_ROOT)

  const deb = resolve(OUTPUT, `${name}_${version}_${architecture}.deb`)
  run('dpkg-deb', ['--root-owner-group', '-Zzstd', '-z6', '--build', root, deb], { stdio: ['ignore', 'ignore', 2] })
  rmSync(root, { recursive: true })
  return deb
}
