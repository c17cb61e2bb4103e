import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

/** Windows spells some of these in another case, and cannot start programs without those from `SystemRoot` on. */
const PASSED_ON =
  /^(PATH|LANG|DISPLAY|XAUTHORITY|ELECTRON_OVERRIDE_DIST_PATH|NODE_COMPILE_CACHE|BACKTRAIL_TEST_\w+|SystemRoot|SystemDrive|ComSpec|PATHEXT|TEMP|TMP)$/i

/** Git for Windows converts line endings by its system settings, and its `ln -s` makes a copy unless told otherwise. */
const PLAIN_GIT = { GIT_CONFIG_NOSYSTEM: '1', MSYS: 'winsymlinks:nativestrict' }

/** An environment whose home and Backtrail data lie under `folder`, without the variables that locate stores. */
export function isolatedEnv(folder: string): Record<string, string> {
  const HOME = join(folder, 'home')
  mkdirSync(HOME, { recursive: true })
  const kept = Object.entries(process.env).filter(([name]) => PASSED_ON.test(name))
  return { ...Object.fromEntries(kept), ...PLAIN_GIT, HOME, USERPROFILE: HOME, BACKTRAIL_HOME: join(folder, 'state') }
}

/** Windows has other names for the variable. */
export const temporaryFolderAt = (folder: string): Record<string, string> => ({
  TMPDIR: folder,
  TEMP: folder,
  TMP: folder,
})

/** Creates a temporary folder. Under vitest, it is removed when the test file ends. */
export function scratchFolder(parent = tmpdir()): string {
  return realpathSync.native(mkdtempSync(join(parent, 'scratch-')))
}
