import { expect, test } from 'vitest'
import { detailsOf } from './call-details.ts'
import { kindOf } from './call-kinds.ts'
import { toolBlock } from './tools.ts'
import { unwrapped, withoutFrame } from './wrappers.ts'

const call = (name, input, output = null) => ({ ...toolBlock('id', name, input), output })
const ASKED = {
  questions: [
    { id: 'db', question: 'Which "one"?', options: [{ label: 'A' }, { label: 'B, or so' }] },
    { id: 'when', question: 'When?', options: ['Now', 'Later'] },
  ],
}

test.each([
  ['TodoWrite', { todos: [{ content: 'a', status: 'in_progress' }] }],
  ['write_todos', { todos: [{ description: 'a', status: 'in_progress' }] }],
  ['update_plan', { plan: [{ step: 'a', status: 'in_progress' }] }],
  ['TaskUpdate', { taskId: '1', subject: 'a', status: 'in_progress' }],
])('%s is a todo list', (name, input) => {
  expect(detailsOf(call(name, input)).todos).toEqual([{ text: 'a', status: 'active' }])
})

test.each([
  ['AskUserQuestion', 'Answered: "Which "one"?"="B, or so", "When?"="Not Now, never". You can go on.'],
  ['request_user_input', '{"answers":{"db":{"answers":["B, or so"]},"when":{"answers":["Not Now, never"]}}}'],
  ['ask_user', '{"answers":{"0":"B, or so","1":"Not Now, never"}}'],
])('%s gives each answer, and marks an option only if it was chosen', (name, output) => {
  const { questions } = detailsOf(call(name, ASKED, output))
  expect(questions.map(({ answer }) => answer)).toEqual(['B, or so', 'Not Now, never'])
  expect(questions.flatMap(({ options }) => options.map(({ isChosen }) => isChosen))).toEqual([
    false,
    true,
    false,
    false,
  ])
  expect(detailsOf(call(name, ASKED, 'The user left.')).questions[0].answer).toBeNull()
})

test.each([
  [
    'Agent',
    'x\n[Subagent hand-back] It follows:\n  # Done\n  All three.\nagentId: a1 (use it)\n<usage>n: 1\nm: 2</usage>',
  ],
  ['task', 'task_id: s (to resume)\n\n<task_result>\n# Done\nAll three.\n</task_result>'],
  ['task', '<task id="s" state="completed">\n<task_result>\n# Done\nAll three.\n</task_result>\n</task>'],
  ['invoke_agent', `Subagent 'g' finished.\nTermination Reason: GOAL\nResult:\n{"response":"# Done\\nAll three."}`],
])('the report of %s is its own words', (name, output) => {
  expect(detailsOf(call(name, { prompt: 'Go' }, output))).toEqual({ request: 'Go', report: '# Done\nAll three.' })
})

test('a server’s tool is not taken for a shell by its arguments', () => {
  expect(['mcp__db__run', 'run'].map((name) => kindOf(call(name, { command: 'drop' })))).toEqual(['mcp', 'shell'])
})

test('tags that are a file’s own stay', () => {
  for (const output of ['<my-element>\n</my-element>', '3→<system-reminder>x</system-reminder>', '<tasks>\n</task>'])
    expect(withoutFrame(output)).toBe(output)
})

test('a reminder is set apart from the output that it came with', () => {
  const output = '1→let carts\n\n<system-reminder>\nBe careful.\n</system-reminder>\n'
  expect(unwrapped({ type: 'tool', output }, false)).toEqual({
    type: 'tool',
    output: '1→let carts',
    details: { reminders: ['Be careful.'] },
  })
})
