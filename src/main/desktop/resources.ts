import { join } from 'node:path'
import { app } from 'electron'

/** A file of the project's resources folder. A packaged app keeps it outside its archive, where it can be streamed. */
export function resourcePath(name: string): string {
  return app.isPackaged ? join(process.resourcesPath, name) : join(import.meta.dirname, '../../resources', name)
}
