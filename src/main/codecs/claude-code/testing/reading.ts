// A session with every kind of call, and the wrappers that Claude Code puts around things.
import { prompt, reply, toolCall } from './transcripts.ts'

export const QUESTION = {
  questions: [
    {
      question: 'Which database should the "shop" use?',
      options: [
        { label: 'SQLite', description: 'One file, no server' },
        { label: 'Postgres', description: 'For many writers' },
      ],
    },
  ],
}

const TODOS = [
  { content: 'Pick a database', status: 'completed', activeForm: 'Picking a database' },
  { content: 'Write the schema', status: 'in_progress', activeForm: 'Writing the schema' },
  { content: 'Move the carts over', status: 'pending', activeForm: 'Moving the carts over' },
]
const said = (id, text) => reply(id, text, { stop_reason: 'end_turn' })

/** The records are two seconds apart, except that the user takes ten minutes to answer the question. */
export function everyKindOfCall(end = Date.now() - 3_600_000) {
  const records = [
    prompt('ask', [
      { type: 'text', text: '<ide_opened_file>The user opened cart.js.</ide_opened_file>' },
      { type: 'text', text: 'Keep the carts in a database' },
    ]),
    toolCall('question', 'AskUserQuestion', QUESTION, {
      output: `Your questions have been answered: "${QUESTION.questions[0].question}"="SQLite". You can now continue.`,
    }),
    toolCall('plan', 'ExitPlanMode', { plan: '# Carts in SQLite\n\n1. Add a **carts** table\n2. Move the carts over' }),
    toolCall('todo', 'TodoWrite', { todos: TODOS }, { output: 'Todos have been modified.' }),
    toolCall(
      'read',
      'Read',
      { file_path: '/home/dev/shop/cart.js' },
      { output: '1→let carts\n\n<system-reminder>Be careful.</system-reminder>' },
    ),
    toolCall(
      'mcp',
      'mcp__tracker__create_issue',
      { title: 'Carts', fields: { labels: ['db', 'soon'], urgent: false } },
      { output: '{"id":7,"state":"open"}' },
    ),
    toolCall(
      'test',
      'Bash',
      { command: 'npm test' },
      { output: '<tool_use_error>Exit code 1\nno such table: carts</tool_use_error>', isError: true },
    ),
    toolCall(
      'agent',
      'Agent',
      { description: 'Find callers', prompt: 'Find who uses the database' },
      { output: '## Callers\n\n- **checkout.js**\nagentId: a1 (use SendMessage)\n<usage>tokens: 5</usage>' },
    ),
    said('first', 'The schema is written.'),
    prompt(
      'notice',
      '<task-notification>\n<task-id>b1</task-id>\n<summary>Agent "Audit" finished</summary>\n<result>Found **two** leaks</result>\n</task-notification>',
    ),
    said('second', 'Both leaks are noted.'),
    prompt(
      'slash',
      '<command-message>review</command-message>\n<command-name>/review</command-name>\n<command-args>the database</command-args>',
    ),
    said('third', 'It reads well.'),
    prompt('last', 'Thanks, that is all'),
    said('fourth', 'The carts are in SQLite now.'),
  ].flat()
  const timeOf = (place) => end - 2000 * (records.length - place) - (place < 2 ? 600_000 : 0)
  return records.map((record, place) => ({ ...record, timestamp: new Date(timeOf(place)).toISOString() }))
}
