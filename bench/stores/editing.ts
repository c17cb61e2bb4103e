// Claude Code sessions that read and edit files, with the backups and the project that they leave.
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { jsonLines, writeInto } from './generated.ts'

export const SESSION = '00000000-0000-4000-b000-000000000000'
export const LAST_NODE = 'last-answer'
/** In the store's folder. */
export const PROJECT = 'project'
export const FIRST_FILE = 'src/part-0/file-0.js'

const CWD = '/home/dev/editing'
const CONTEXT_LINES = 3
const EDITS_PER_COMMAND = 8
/** Claude Code records no original, and reads no whole file, past these. */
const LONGEST_ORIGINAL = 10_000
const MOST_LINES_READ = 2000
/** It deletes the backups that only older ones name, but for a file's first. */
const KEPT_CHECKPOINTS = 100

export interface Editing {
  files: number
  /** In each file, of about 50 bytes. */
  lines: number
  /** They go round the files. */
  edits: number
  editsPerPrompt: number
  /** Each edit is made by a subagent of its own. */
  delegates?: boolean
}

interface SourceFile {
  path: string
  lines: string[]
  backup?: { backupFileName: string; version: number }
  isBackedUp: boolean
}

let serial = 0

const lineOf = (number: number): string => `  const value${number} = compute(input, ${number % 997}) // step`
const textOf = ({ lines }: SourceFile): string => `${lines.join('\n')}\n`

class Transcript {
  readonly records: unknown[] = []
  readonly #agentId: string | undefined
  #parentUuid: string | null = null

  constructor(agentId?: string) {
    this.#agentId = agentId
  }

  add(type: 'user' | 'assistant', content: unknown, fields: object = {}): string {
    const usage = { input_tokens: 4, output_tokens: 120, cache_read_input_tokens: 40_000 }
    const record = {
      parentUuid: this.#parentUuid,
      isSidechain: this.#agentId !== undefined,
      agentId: this.#agentId,
      type,
      message: { role: type, content, ...(type === 'assistant' && { id: `msg_${serial}`, model: 'claude', usage }) },
      uuid: `${(++serial).toString(16).padStart(8, '0')}-0000-4000-b000-000000000001`,
      timestamp: new Date(Date.UTC(2026, 0, 1) + serial * 500).toISOString(),
      cwd: CWD,
      sessionId: SESSION,
      version: '2.1.358',
      ...fields,
    }
    this.records.push(record)
    this.#parentUuid = record.uuid
    return record.uuid
  }

  /** `run` gets the ids of the call's record and of the call, and gives the result's text and detail. */
  call(name: string, input: object, run: (record: string, id: string) => [string, object]): void {
    const id = `toolu_${serial}`
    const [content, detail] = run(this.add('assistant', [{ type: 'tool_use', id, name, input }]), id)
    this.add('user', [{ type: 'tool_result', tool_use_id: id, content }], { toolUseResult: !this.#agentId && detail })
  }
}

class Session {
  readonly #folder: string
  readonly #main = new Transcript()
  readonly #files: SourceFile[]
  /** The names of the backups in each. */
  readonly #checkpoints: string[][] = []
  #prompt = ''

  constructor(folder: string, { files, lines }: Editing) {
    this.#folder = folder
    this.#files = Array.from({ length: files }, (_, index) => ({
      path: `src/part-${index % 20}/file-${index}.js`,
      lines: Array.from({ length: lines }, () => lineOf(++serial)),
      isBackedUp: false,
    }))
  }

  write({ edits, editsPerPrompt, delegates }: Editing): void {
    for (let edit = 0; edit < edits; edit++) {
      if (edit % editsPerPrompt === 0) this.#startTurn(edit)
      const file = this.#files[edit % this.#files.length] as SourceFile
      if (delegates) this.#delegate(file, edit)
      else this.#edit(this.#main, file, edit)
      if (edit % EDITS_PER_COMMAND === 0)
        this.#main.call('Bash', { command: 'npm test 2>&1 | tail -5' }, () => ['42 passed', { stdout: '42 passed' }])
    }
    this.#main.add('assistant', [{ type: 'text', text: 'All done.' }], { uuid: LAST_NODE })
    this.#prune()
    this.#save(`${SESSION}.jsonl`, this.#main.records)
    for (const file of this.#files) writeInto(join(this.#folder, PROJECT, file.path), textOf(file))
  }

  #save(name: string, records: readonly unknown[]): void {
    writeInto(join(this.#folder, 'projects/-home-dev-editing', name), jsonLines(records))
  }

  #backUp(file: SourceFile): SourceFile['backup'] {
    if (file.isBackedUp) return file.backup
    const version = (file.backup?.version ?? 0) + 1
    file.backup = { backupFileName: `${file.path.replace(/\W/g, '')}@v${version}`, version }
    file.isBackedUp = true
    writeInto(join(this.#folder, 'file-history', SESSION, file.backup.backupFileName), textOf(file))
    return file.backup
  }

  #startTurn(edit: number): void {
    const messageId = this.#main.add('user', `Carry on from change ${edit}.`)
    const tracked = this.#files.filter(({ backup }) => backup)
    const trackedFileBackups = Object.fromEntries(tracked.map((file) => [file.path, this.#backUp(file)]))
    this.#main.records.push({ type: 'file-history-snapshot', messageId, snapshot: { messageId, trackedFileBackups } })
    this.#checkpoints.push(tracked.flatMap(({ backup }) => backup?.backupFileName ?? []))
    this.#prompt = messageId
  }

  #prune(): void {
    const kept = new Set(this.#checkpoints.slice(-KEPT_CHECKPOINTS).flat())
    for (const name of new Set(this.#checkpoints.flat()).difference(kept))
      rmSync(join(this.#folder, 'file-history', SESSION, name))
  }

  #delegate(file: SourceFile, edit: number): void {
    const agentId = `a${edit.toString(16).padStart(16, '0')}`
    const prompt = `Mend ${file.path}.`
    this.#main.call('Agent', { description: prompt, prompt }, (_, toolUseId) => {
      const agent = new Transcript(agentId)
      agent.add('user', prompt)
      this.#read(agent, file)
      this.#edit(agent, file, edit)
      agent.add('assistant', [{ type: 'text', text: 'Mended.' }])
      this.#save(`${SESSION}/subagents/agent-${agentId}.jsonl`, agent.records)
      this.#save(`${SESSION}/subagents/agent-${agentId}.meta.json`, [{ description: prompt, toolUseId }])
      return ['Mended.', { status: 'completed', agentId }]
    })
  }

  #read(transcript: Transcript, { path, lines }: SourceFile): void {
    const all = [...lines, '']
    const shown = all.slice(0, MOST_LINES_READ)
    const file = { content: shown.join('\n'), startLine: 1, numLines: shown.length, totalLines: all.length }
    transcript.call('Read', { file_path: `${CWD}/${path}` }, () => [
      shown.map((line, index) => `${index + 1}\t${line}`).join('\n'),
      { type: 'text', file },
    ])
  }

  /** Two lines become one, two or three, at a place that jumps about the file. */
  #edit(transcript: Transcript, file: SourceFile, edit: number): void {
    const { lines, path } = file
    if (!file.backup && transcript === this.#main) this.#read(transcript, file)
    const at = (edit * 7919) % (lines.length - 1)
    const old = lines.slice(at, at + 2)
    const fresh = Array.from({ length: 1 + (edit % 3) }, () => lineOf(++serial))
    const above = lines.slice(Math.max(0, at - CONTEXT_LINES), at)
    const below = lines.slice(at + 2, at + 2 + CONTEXT_LINES)
    const marked = (mark: string, some: readonly string[]): string[] => some.map((line) => mark + line)
    const start = at - above.length + 1
    const context = above.length + below.length
    const hunk = {
      oldStart: start,
      oldLines: context + old.length,
      newStart: start,
      newLines: context + fresh.length,
      lines: [...marked(' ', above), ...marked('-', old), ...marked('+', fresh), ...marked(' ', below)],
    }
    const filePath = `${CWD}/${path}`
    const oldString = old.join('\n')
    const newString = fresh.join('\n')
    transcript.call('Edit', { file_path: filePath, old_string: oldString, new_string: newString }, (messageId) => {
      if (!file.backup && transcript === this.#main) {
        const delta = { messageId, snapshotMessageId: this.#prompt, trackingPath: path, backup: this.#backUp(file) }
        transcript.records.push({ type: 'file-history-delta', ...delta })
      }
      const original = textOf(file)
      lines.splice(at, old.length, ...fresh)
      file.isBackedUp = false
      const originalFile = original.length > LONGEST_ORIGINAL ? null : original
      return [
        `The file ${filePath} has been updated successfully.`,
        { filePath, oldString, newString, originalFile, structuredPatch: [hunk], userModified: false },
      ]
    })
  }
}

export function writeEditing(folder: string, editing: Editing): void {
  serial = 0
  new Session(folder, editing).write(editing)
}
