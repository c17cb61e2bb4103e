// The window shows untrusted text. It can load the app's own files and nothing else.
import { readFile } from 'node:fs/promises'
import { extname, join, normalize } from 'node:path'
import { app, protocol, session } from 'electron'

const SCHEME = 'app'
export const ORIGIN = `${SCHEME}://backtrail`

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ')

const CONTENT_TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
}

/** Must run before the app is ready. */
export function registerScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ])
}

async function serve(request: Request): Promise<Response> {
  // The path is never decoded, and URL parsing has already resolved any `..` in it.
  const path = normalize(new URL(request.url).pathname)
  const type = CONTENT_TYPES[extname(path)]
  const bytes = type && (await readFile(join(import.meta.dirname, '../renderer', path)).catch(() => null))
  if (!type || !bytes) return new Response(null, { status: 404 })
  return new Response(bytes, { headers: { 'Content-Type': type, 'Content-Security-Policy': POLICY } })
}

export function lockDown(): void {
  protocol.handle(SCHEME, serve)
  const { defaultSession } = session
  defaultSession.setPermissionRequestHandler((_contents, _permission, allow) => allow(false))
  defaultSession.setPermissionCheckHandler(() => false)
  // The spell checker would download dictionaries.
  defaultSession.setSpellCheckerLanguages([])
  defaultSession.webRequest.onBeforeRequest(
    { urls: ['*://*/*', 'file:///*', 'ws://*/*', 'wss://*/*'] },
    (_details, answer) => answer({ cancel: true }),
  )
  app.on('web-contents-created', (_event, contents) => {
    contents.on('will-navigate', (event) => event.preventDefault())
    contents.setWindowOpenHandler(() => ({ action: 'deny' }))
  })
}
