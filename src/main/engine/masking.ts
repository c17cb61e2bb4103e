// Masks the secrets in notifications and in prompts that the user copies. Import this module late, since the rules
// take long to load.
import { Masker } from '../export/masking.ts'
import * as detector from '../secrets/secrets.ts'

export function withoutSecrets(label: string): string {
  return new Masker(detector).label(label)
}

/** The lines are read as one text, since a private key spans several. */
export function linesWithoutSecrets(lines: readonly string[]): string[] {
  const lineAt = new Masker(detector).lines(lines.map((line) => line.replaceAll('\n', ' ')).join('\n'))
  return lines.map((_, index) => lineAt(index + 1))
}
