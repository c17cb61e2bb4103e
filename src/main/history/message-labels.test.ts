import { expect, test } from 'vitest'
import { Builder } from './builder/builder.ts'
import { splitPrompt } from './injected.ts'
import { eventLabel, promptLabel, replyLabel, storedTitle } from './message-labels.ts'
import { passageOf } from './passage.ts'
import { forPrinting } from './readable-body.ts'
import { openingOf } from './summary.ts'
import { toolLabel } from './tools.ts'

const text = (each) => ({ type: 'text', text: each })
const prompt = (id, ...texts) => ({ kind: 'prompt', id, time: null, label: texts.join('\n'), parts: texts.map(text) })
const shown = (kind, message) => forPrinting({ kind }, { blocks: [text(message)], fields: [] }).blocks

function nodesOf(...facts) {
  const builder = new Builder()
  for (const fact of facts) builder.add(fact)
  return builder.graph({ project: null }).nodes.map(({ kind, label }) => `${kind}: ${label}`)
}

test.each([
  '<system-reminder>Be brief.</system-reminder>\nFix this cart',
  'Fix this cart\n\n<system-reminder>\nBe brief.\n</system-reminder>\n',
  '<ide_opened_file>a.js</ide_opened_file> <ide_selection>b</ide_selection>Fix this cart',
  '\r\n<system_instruction>\r\n```\r\nunclosed\r\n</system_instruction>\r\n\r\nFix this cart',
  '<workspace_snapshot id="a > b"\n  at="1">\n<p>x</p>\n</workspace_snapshot>\nFix this cart',
  '<SESSION_STATE>\n<SESSION_STATE>inner</SESSION_STATE>\n</SESSION_STATE>\nFix this cart',
  '<editor-state file="a.js" />\nFix this cart',
  '<current_datetime>noon</current_datetime>\n<user_query>\nFix this cart\n</user_query>',
  '<pasted_content id="1">\nFix this cart\n</pasted_content>',
])('only the request is left of %j', (message) => {
  const fact = prompt('p', message)
  expect(nodesOf(fact)).toEqual(['prompt: Fix this cart'])
  expect(openingOf([fact]).request).toBe('Fix this cart')
  expect(passageOf(fact).typed).toBe('Fix this cart')
  expect(shown('prompt', message)[0]).toEqual(text('Fix this cart'))
})

test.each([
  '<div class="cart">\n<p>Total</p>\n</div>\nCentre it',
  '<?xml version="1.0"?>\n<project>\n<name>shop</name>\n</project>',
  '<task>Fix the login</task>',
  '<context>\nA shop\n</context>\n<instructions>\nAdd a cart\n</instructions>',
  '<task_description>\nAdd a cart\n</task_description>\n<output_format>\nA diff\n</output_format>',
  '<error_log>\nNo such cart\n</error_log>\nFix it',
  '<my-button>Save</my-button> is too wide',
  '<my-button>Save</my-button>\nRename my-button',
  '<app-notification [count]="3"></app-notification>\nIt never shows',
  '<cart-row>\n<span>1</span>\n</cart-row>\nCentre it',
  '<intent-filter>\n<action name="x"/>\n</intent-filter>\nWhy is this ignored?',
  'Parse it.\n<order_list>\n</order_list>\nThen sort it.',
  'Why do I get:\n<task-notification>\ndone\n</task-notification>',
  'What is <system-reminder> for?',
  '<system-reminder> is never closed',
  'See\n~~~xml\n<system-reminder>x</system-reminder>\n~~~',
  '[{"sku": "a"}]',
])('a person’s own %j stays whole', (message) => {
  const fact = prompt('p', message)
  expect(nodesOf(fact)).toEqual([`prompt: ${message.replaceAll('\n', ' ')}`])
  expect(passageOf(fact).typed).toBe(message)
  expect(shown('prompt', message)).toEqual([text(message)])
})

test('a wrapper that is only guessed leaves the label and the typed text, and stays in the body', () => {
  const message = '<weather_feed>\nRain\n</weather_feed>\nFix the cart'
  expect(promptLabel(message)).toBe('Fix the cart')
  expect(passageOf(prompt('p', message))).toMatchObject({
    typed: 'Fix the cart',
    text: expect.stringContaining('Rain'),
  })
  expect(shown('prompt', message)).toEqual([text(message)])
  expect(nodesOf(prompt('p', '<weather_feed>Rain</weather_feed>'))).toEqual(['prompt: Rain'])
  expect(nodesOf(prompt('p', '<weather_feed>Rain</weather_feed>', 'Fix this'))).toEqual(['prompt: Fix this'])
})

test('a message that nobody typed is an event, and names no history', () => {
  const notice = prompt('n', '<build-notice>\n<id>7</id>\n<summary>The build passed</summary>\n</build-notice>')
  expect(nodesOf(notice, prompt('p', 'Ship it'))).toEqual(['event: The build passed', 'prompt: Ship it'])
  expect(openingOf([notice, prompt('p', 'Ship it')]).request).toBe('Ship it')
  expect(passageOf(notice)).toMatchObject({ kind: 'event', typed: '' })
  expect(shown('event', notice.label)).toMatchObject([{ type: 'plain', title: 'Injected context', folded: true }])
})

test('a message in which the user only attached a file still starts a turn, but names no history', () => {
  const attached = prompt(
    'a',
    '<system_instruction>An app</system_instruction>\n<system_instruction>Read a.md</system_instruction>',
  )
  expect(nodesOf(attached)).toEqual(['prompt: Read a.md'])
  expect(passageOf(attached).typed).toBe('')
  expect(openingOf([attached, prompt('p', 'Ship it')]).request).toBe('Ship it')
})

test('only a prompt with an image is labelled as one', () => {
  const image = { type: 'image', mediaType: 'image/png', data: '' }
  const withContext = prompt('b', '<ide_opened_file>a.js</ide_opened_file>')
  withContext.parts.push(image)
  expect(nodesOf({ ...prompt('a'), parts: [image] }, withContext, prompt('c', ' '))).toEqual([
    'prompt: (image)',
    'prompt: (image)',
    'prompt: (empty)',
  ])
})

test.each([
  ['<proposed_plan>\nMove the altos\n</proposed_plan>', 'Move the altos'],
  ['Done.\n<oai-mem-citation>\nnotes.md\n</oai-mem-citation>', 'Done.'],
  [
    '::code-comment{title="A \\"lost\\" row" body="b"}\n\nOne finding.\n::git-stage{cwd="/a"}',
    'A "lost" row One finding.',
  ],
  ['::git-commit{cwd="/a"}', 'git-commit'],
  ['[{"type":"text","text":"Sorted"},{"type":"text","text":"Saved"}]', 'Sorted · Saved'],
  ['<branch-name>/a.js has a Vec<String>', '<branch-name>/a.js has a Vec<String>'],
  ['[a.js](a.js) uses ::before', '[a.js](a.js) uses ::before'],
])('the reply %j is labelled %j', (reply, label) => {
  expect(replyLabel(reply)).toBe(label)
})

test('directives and plans are shown as text, except in a code fence', () => {
  const reply = '<proposed_plan>\nA\n</proposed_plan>\n::code-comment{title="T" body="B" file="a.js" start=3}'
  expect(shown('step', reply)[0].text).toBe('**Proposed plan:**\nA\n\n\n**T** (`a.js`)\nB\n')
  const quoted = '```\n::git-stage{cwd="/a"}\n```'
  expect(shown('step', quoted)).toEqual([text(quoted)])
})

test('JSON and tags are no label of a prompt, an event or a call, and no title', () => {
  expect(promptLabel('[{"type":"text","text":"Fix the cart"}]')).toBe('Fix the cart')
  expect(eventLabel('Answer from a: <final_report>Two</final_report>')).toBe('Answer from a: Two')
  expect(toolLabel('label', { names: '["bug","cart"]' })).toBe('label bug · cart')
  expect(toolLabel('Bash', { command: '[ "$a" ] && ls' })).toBe('Bash [ "$a" ] && ls')
  expect(['<system-reminder> As you ans…', '<b> is bold', undefined].map(storedTitle)).toEqual(['', '<b> is bold', ''])
})

test('a text of many tags that are never closed is read to its end', () => {
  for (const piece of ['<a-b>\n', '<a-b "', '<a-b/>\n', '```\n']) {
    const message = `${piece.repeat(50_000)}this`
    expect(splitPrompt(message).shown).toBe(message)
  }
})
