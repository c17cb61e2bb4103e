import { join } from 'node:path'
import { prompt, reply, sessionOf, toolCall } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { expect, test } from './support/test.ts'

const NOTIFICATION =
  '<task-notification>\n<task-id>a1</task-id>\n<summary>The count is in</summary>\n<result>There are **two** carts.</result>\n</task-notification>'
const PLAN =
  '<proposed_plan>\n- Merge the carts\n</proposed_plan>\n\n::code-comment{title="A row is lost" body="The loop ends early." file="cart.js"}'

test('injected text is folded away, and the user’s own markup is shown', async ({ start, home }, info) => {
  const records = [
    prompt('ask', '<workspace_snapshot>\nThe branch is main.\n</workspace_snapshot>\n\nCount the carts'),
    toolCall('list', 'Bash', { command: 'ls' }),
    { type: 'queue-operation', reason: 'absorbed_mid_turn', content: NOTIFICATION },
    { type: 'attachment', uuid: 'report', attachment: { type: 'queued_command', prompt: NOTIFICATION } },
    reply('plan', PLAN),
    prompt('own', '<cart-row class="wide">Total</cart-row>\nCentre it'),
    prompt('notice', '<build-notice>\n<id>7</id>\n<summary>The build passed</summary>\n</build-notice>'),
    reply('done', 'Done.'),
  ]
  const w = await start([sessionOf(records, { home: join(home, '.claude') }).path])
  await w.resize(1440, 900)
  await w.step(/Count the carts/).click()
  await expect(w.step(/The count is in/)).toHaveCount(1)
  await expect(w.step(/<(?!cart-row|\/cart-row)|::/)).toHaveCount(0)
  await w.page.screenshot({ path: info.outputPath('graph.png') })

  await w.tab('Conversation')
  const talk = w.page.getByRole('region', { name: 'Conversation' })
  await expect(talk).toContainText('<cart-row class="wide">Total</cart-row>')
  await expect(talk).not.toContainText(/workspace_snapshot|task-id|proposed_plan|::code/)
  await talk.getByText('Injected context').first().click()
  await expect(talk.getByText('The branch is main.')).toBeVisible()
  await w.page.screenshot({ path: info.outputPath('conversation.png') })
})
