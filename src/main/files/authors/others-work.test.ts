// Whatever a user, a second agent and a subagent do during a session, a default revert leaves their work intact.
import fs from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Refusal } from '../../../shared/errors.ts'
import { put } from '../../codecs/claude-code/testing/transcripts.ts'
import { numbered } from '../../engine/testing/runs.ts'
import { reviewOf } from '../../recorder/testing/reviews.ts'
import { recordedSession } from '../../recorder/testing/sessions.ts'
import { applyTicked } from '../../restore/testing/world.ts'
import { propertyRuns } from '../../testing/codec-suite.ts'

const NAMES = ['a.txt', 'src/b.txt']
const MOST_STEPS = 6
/** A step can have three changes: one before its call, one while the call runs, and the call's own. */
const MOST_CHANGES = 3 * MOST_STEPS

const change = { kind: fc.constantFrom('edit', 'edit', 'create', 'delete'), name: fc.constantFrom(...NAMES) }
const meanwhile = fc.option(
  fc.record({ ...change, who: fc.constantFrom('user', 'user', 'second', 'subagent'), byShell: fc.boolean() }),
  { freq: 3 },
)
const CALLS = ['tool', 'tool', 'shell', 'shell', 'script', 'read', 'refused', 'server', 'subagent']
const steps = fc.array(
  fc.record({
    ...change,
    call: fc.constantFrom(...CALLS),
    isLarge: fc.boolean(),
    startsTurn: fc.constantFrom(false, false, true),
    before: meanwhile,
    during: meanwhile,
  }),
  { minLength: 1, maxLength: MOST_STEPS, size: 'max' },
)
const sessions = fc.record({ steps, hasBackups: fc.boolean() })

/** Each change has a line or a file of its own, so that none conflicts with another. */
function workOf({ kind, name }, number) {
  if (kind === 'create') {
    const made = `new${number}.txt`
    return { kind, name: made, text: `made ${number}\n`, command: `echo made ${number} > ${made}` }
  }
  if (kind === 'delete') return { kind, name: `old${number}.txt`, command: `rm old${number}.txt` }
  const old = `line ${2 * number + 2}`
  const text = `edit ${number}`
  return { kind, name, old: `${old}\n`, text: `${text}\n`, command: `sed -i 's/^${old}$/${text}/' ${name}` }
}

function isOnDisk({ kind, name, text }, session) {
  const now = session.onDisk(name)
  return kind === 'delete' ? now === null : Boolean(now?.includes(text))
}

class Play {
  /** Each change, with the scopes whose revert is meant to take it out. */
  works = []
  /** What can be reverted: nodes, and the ids of histories. */
  scopes = new Set()
  subagents = []
  #turn
  #background
  #hasServer = false
  /** Who has changed each file in this turn, where no snapshots can tell them apart. */
  #inTurn = new Map()

  constructor(isRecorded, hasBackups) {
    const old = Array.from({ length: MOST_CHANGES }, (_, number) => [`old${number}.txt`, `old ${number}\n`.repeat(3)])
    const files = [...NAMES.map((name) => [name, numbered(2 * MOST_CHANGES + 2)]), ...old]
    this.isRecorded = isRecorded
    this.session = recordedSession(Object.fromEntries(files), { isRecorded, hasBackups })
    this.second = this.session.another()
  }

  async run(steps) {
    const { session, second } = this
    const hasSubagent = steps.some(({ before, during }) => [before?.who, during?.who].includes('subagent'))
    await second.prompt('second-turn')
    for (const [index, step] of steps.entries()) {
      const startsTurn = index === 0 || step.startsTurn
      if (startsTurn && index > 0) await session.say(`reply${index}`)
      await this.#byOther(step.before)
      if (startsTurn) await this.#startTurn(`turn${index}`, index === 0 && hasSubagent)
      await this.#step(`step${index}`, step)
    }
    await session.say('last')
    await this.#background?.agent.say('subagent-reply')
    await second.say('second-reply')
    second.finish()
  }

  async #startTurn(node, startsSubagent) {
    this.#turn = node
    this.#inTurn.clear()
    await this.session.prompt(node)
    if (!startsSubagent) return
    const agent = await this.session.subagent('spawn')
    this.subagents.push(agent.id)
    this.#background = { agent, scopes: [this.session.id, node, 'spawn', agent.id] }
  }

  async #step(node, step) {
    const { session } = this
    const scopes = [session.id, this.#turn, node]
    const waiting = (running) => this.#byOther(step.during, running)
    this.scopes.add(session.id).add(this.#turn).add(node)
    if (step.call === 'read') return session.read(node, step.name, { waiting })
    if (step.call === 'refused') return session.refused(node, `rm ${step.name}`, { waiting })
    if (step.call === 'server') {
      await session.inBackground(node, 'npm run dev')
      this.#hasServer = true
      return waiting()
    }
    if (step.call !== 'subagent') return this.#byAgent(session, node, step, step.call, scopes, waiting)
    await session.subagent(node, async (child) => {
      this.subagents.push(child.id)
      await this.#byAgent(child, `${node}-call`, step, 'tool', [...scopes, child.id], waiting)
      await child.say(`${node}-reply`)
    })
  }

  /** False for a change that nothing but snapshots could tell from a command's in the same turn. */
  #claim({ kind, name }, isCommand) {
    if (this.isRecorded || kind !== 'edit') return true
    const earlier = this.#inTurn.get(name)
    if (earlier === 'command' || (earlier && isCommand)) return false
    this.#inTurn.set(name, isCommand ? 'command' : 'other')
    return true
  }

  async #byAgent(agent, node, planned, call, scopes, waiting) {
    const work = workOf(planned, this.works.length)
    const how = call === 'tool' && work.kind === 'delete' ? 'shell' : call
    if (!this.#claim(work, how !== 'tool')) return
    const entry = { ...work, scopes, how, isShared: how === 'script' && this.#hasServer }
    this.works.push(entry)
    const options = { isLarge: planned.isLarge, waiting: () => waiting?.(entry) }
    if (how === 'script') await agent.bash(node, 'sh ../task.sh', { ...options, runs: work.command })
    else if (how === 'shell') await agent.bash(node, work.command, options)
    else if (work.kind === 'create') await agent.write(node, work.name, work.text, options)
    else await agent.edit(node, work.name, work.old, work.text, options)
  }

  /** `running` is the change whose call is open meanwhile. */
  async #byOther(planned, running) {
    if (!planned) return
    const { who, byShell } = planned
    const work = workOf(planned, this.works.length)
    const isSameFile = running?.name === work.name
    // No evidence tells a hand edit from that of a script, or of a command that names the same file.
    if (who === 'user' && (running?.how === 'script' || (isSameFile && running.how === 'shell'))) return
    // Which of two calls changed a file is then unclear, so a revert leaves it.
    if (isSameFile && running.how !== 'tool') running.isShared = true
    if (running?.how === 'script' && who !== 'user') running.isShared = true
    if (running?.how === 'script' && who === 'second' && !this.isRecorded) return
    if (who === 'user') return this.#byHand(work)
    const { agent, scopes } = (who === 'subagent' && this.#background) || { agent: this.second, scopes: [] }
    const count = this.works.length
    await this.#byAgent(agent, `other${count}`, planned, byShell ? 'shell' : 'tool', scopes)
    if (running && isSameFile && this.works[count]) this.works[count].isShared = true
  }

  #byHand(work) {
    const { kind, name, old, text } = work
    const path = join(this.session.root, name)
    if (!this.#claim(work, false)) return
    // What vanishes while only the agent's background command runs is put back, which destroys nothing.
    this.works.push({ ...work, scopes: [], mayComeBack: kind === 'delete' && this.#hasServer })
    if (kind === 'delete') fs.rmSync(path)
    else put(path, kind === 'create' ? text : this.session.onDisk(name).replace(old, text))
  }
}

/** The plans of all scopes. They are made before any is applied, since that changes the files' times. */
async function plansOf({ session, scopes, subagents }) {
  const plans = new Map()
  const review = await reviewOf(session)
  for (const scope of [...scopes, ...subagents]) {
    const { plan } = subagents.includes(scope) ? await reviewOf(session, scope) : review
    const isHistory = scope === session.id || subagents.includes(scope)
    plans.set(scope, await plan(isHistory ? undefined : scope).catch(orNothing))
  }
  return plans
}

function orNothing(error) {
  if (!(error instanceof Refusal)) throw error
}

async function check({ steps, hasBackups }, isRecorded) {
  const play = new Play(isRecorded, hasBackups)
  await play.run(steps)
  const { session, works } = play
  const end = new Map(works.map(({ name }) => [name, session.onDisk(name)]))
  for (const [scope, restoring] of await plansOf(play)) {
    if (restoring?.plan.files.some(({ selected }) => selected)) await applyTicked(restoring)
    const isOwn = (work) => work.scopes.includes(scope)
    const lost = works.filter((work) => !isOwn(work) && !work.mayComeBack && !isOnDisk(work, session))
    expect(lost, `others’ work after reverting ${scope}`).toEqual([])
    // Without snapshots, only the file tools record enough for a revert.
    const isSure = (work) => !work.isShared && (isRecorded || work.how === 'tool')
    const isInSureFile = ({ name }) =>
      works.every((work) => work.name !== name || isRecorded || !isOwn(work) || isSure(work))
    const left = works.filter((work) => isOwn(work) && isSure(work) && isInSureFile(work) && isOnDisk(work, session))
    expect(left, `own work after reverting ${scope}`).toEqual([])
    for (const [name, text] of end) {
      if (text === null) fs.rmSync(join(session.root, name), { force: true })
      else put(join(session.root, name), text)
    }
  }
}

test.each([
  ['with', true],
  ['without', false],
])('%s the recorder, a default revert takes out the agent’s work and no other', { timeout: 600_000 }, (_, isRecorded) =>
  fc.assert(
    fc.asyncProperty(sessions, (session) => check(session, isRecorded)),
    propertyRuns(15),
  ),
)
