// The grammars that ship, each with the fence names and file extensions that mean it.
const LANGUAGES = {
  c: 'h',
  cpp: 'cc cxx hpp c++',
  csharp: 'cs',
  css: 'scss less',
  diff: 'patch',
  docker: 'dockerfile',
  go: '',
  html: 'htm vue svelte',
  ini: 'cfg conf env',
  java: '',
  json: 'jsonl jsonc',
  kdl: 'zen',
  kotlin: 'kt kts',
  make: 'makefile mk',
  markdown: 'md mdx',
  php: '',
  python: 'py pyi',
  ruby: 'rb',
  rust: 'rs',
  shellscript: 'sh bash zsh shell console',
  sql: '',
  swift: '',
  toml: '',
  tsx: 'jsx js mjs cjs javascript',
  typescript: 'ts mts cts',
  xml: 'svg',
  yaml: 'yml',
} as const

export type Language = keyof typeof LANGUAGES

/** `hint` is a path or the name on a code fence. */
export function languageOf(hint: string): Language | undefined {
  const name =
    hint
      .toLowerCase()
      .split(/[\\/.]/)
      .at(-1) || undefined
  return (Object.keys(LANGUAGES) as Language[]).find(
    (language) => name && [language, ...LANGUAGES[language].split(' ')].includes(name),
  )
}
