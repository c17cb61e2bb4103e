// The file events of a session and its subagents.
import { assemblersOf, type FileEventSource } from '../../../files/assembly/assembler.ts'
import { possibleWrite } from '../../../files/constructors.ts'
import type { EventBatch } from '../../../files/event-log.ts'
import { RISK } from '../../../files/events.ts'
import type { HistoryEvents } from '../../../files/source.ts'
import { stampOf } from '../../../io/files.ts'
import { snapshotsOf } from '../snapshots.ts'
import { type CopilotRef, SNAPSHOTS, sideFile } from '../stores.ts'
import { type NamingCall, placeBackups } from './backups.ts'
import { LogReader } from './reader.ts'

/** The batches that the backups add events to, each with its replacement. */
function withBackups(log: string, reader: LogReader, running: readonly NamingCall[]): Map<EventBatch, EventBatch> {
  const snapshots = new Map(snapshotsOf(log).turns.map((turn) => [turn.prompt, turn]))
  const turns = new Map<string, NamingCall[]>()
  let calls: NamingCall[] = []
  for (const item of [...reader.sequence, ...running]) {
    if ('batch' in item) calls.push(item)
    else if (item.startsTurn || snapshots.has(item.prompt)) {
      calls = []
      turns.set(item.prompt, calls)
    }
  }
  const replaced = new Map<EventBatch, EventBatch>()
  for (const { prompt, time, files } of snapshots.values()) {
    for (const [batch, { before, after }] of placeBackups(log, files, turns.get(prompt) ?? []))
      replaced.set(batch, { ...batch, events: [...before, ...(batch.events ?? []), ...after] })
    // The entry of a turn that is gone remains only if the rewind left its files changed.
    const rewind = !turns.has(prompt) && reader.rewinds.find((each) => (each.time ?? 0) >= (time ?? 0))
    if (!rewind) continue
    const why = 'a turn that was rewound changed it'
    const writes = files.map(({ path }) => possibleWrite(path, RISK.likely, why))
    replaced.set(rewind, {
      ...rewind,
      initialEvents: [...((replaced.get(rewind) ?? rewind).initialEvents ?? []), ...writes],
    })
  }
  return replaced
}

const source: FileEventSource<CopilotRef, LogReader> = {
  keyOf: ({ path, project }) => `${path}\n${project}`,
  stampOf: ({ path }) => stampOf(path, sideFile(path, SNAPSHOTS, 'index.json') ?? path),
  read: (ref, outdated) => (outdated?.file.canReadOn() ? outdated : new LogReader(ref)).readOn(),
  relatives: () => [],
  async events([{ ref, reader }]) {
    const running = [...reader.open.values()].map((call) => reader.batchOf(call, Infinity))
    const replaced = withBackups(ref.path, reader, running)
    const transcripts = [...reader.agents.values()].map((agent) => {
      const own = running.map(({ batch }) => batch).filter(({ by }) => by.actor === agent.id)
      // Each call that is still running also overlaps those before it in this list.
      const last = own.map((batch, index) => ({
        ...(replaced.get(batch) ?? batch),
        run: { ...batch.run, overlaps: (batch.run?.overlaps ?? 0) + index },
      }))
      return { ...agent, batches: [...agent.batches.map((batch) => replaced.get(batch) ?? batch), ...last] }
    })
    return { transcripts }
  },
}

const assemblerOf = assemblersOf(source)

export async function loadEvents(ref: CopilotRef): Promise<HistoryEvents> {
  return (await assemblerOf(ref.path).load(ref)).eventsOf(ref.id)
}
