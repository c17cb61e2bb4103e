// A target is a path that a tool call is about to delete, move or overwrite.
import { basename, dirname, join } from 'node:path'
import { lstatOf } from '../../io/files.ts'

export interface Target {
  /** Absolute, with the links among its folders resolved. */
  path: string
  /** Outside the project, the path matters only if it exists. Commands make logs and scratch files everywhere. */
  needsToExist?: boolean
  /** The command leaves ignored files alone, so within the project the snapshot holds all that it can destroy. */
  sparesIgnored?: boolean
}

/** For the targets of one snapshot together. */
export const TARGET_LIMITS = { entries: 10_000, bytes: 100e6, ms: 2000 }

const REBUILDABLE =
  /^(node_modules|bower_components|__pycache__|\.(venv|tox|gradle|next|nuxt|svelte-kit|turbo|parcel-cache|(mypy|pytest|ruff)_cache))$/
/** Files by which a virtual environment, a cache or a CMake build folder marks itself. */
const MARKERS = ['pyvenv.cfg', 'CACHEDIR.TAG', 'CMakeCache.txt']
/** Names that mean build output only beside one of these files. */
const OUTPUTS = new Map([
  ['dist', ['package.json', 'pyproject.toml']],
  ['coverage', ['package.json']],
  ['target', ['Cargo.toml', 'pom.xml']],
  ['build', ['build.gradle', 'build.gradle.kts']],
])

export function isRebuildable(folder: string): boolean {
  const name = basename(folder)
  return (
    REBUILDABLE.test(name) ||
    MARKERS.some((marker) => lstatOf(join(folder, marker))) ||
    (OUTPUTS.get(name)?.some((manifest) => lstatOf(join(dirname(folder), manifest))) ?? false)
  )
}

/** Matches a path, with `/`, at which programs keep logins and keys. */
export const CREDENTIALS =
  /\/(\.(ssh|gnupg|aws|azure|kube|docker|password-store|netrc|npmrc|pypirc|pgpass|git-credentials|claude\.json[^/]*)|\.config\/(gh|gcloud)|\.local\/share\/keyrings|Library\/Keychains|etc\/(g?shadow|ssh|ssl\/private)|id_(rsa|dsa|ecdsa|ed25519)|(auth|oauth_creds)\.json|\.?credentials(\.json|\.toml)?)(\/|$)/i
