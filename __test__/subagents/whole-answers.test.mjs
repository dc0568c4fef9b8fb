// Whoever reads a cut-off child's answer gets all of it, or sees that it failed.
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { LINE, assertContinuesWithoutPlugin, hold } from '../harness/index.js'
import { callTool, sharedHost, work } from './support.js'

const FIRST_HALF = { text: 'The first half of the answer', finish: 'length' }
const SECOND_HALF = '[continued] and the second half.'

describe("a workflow's agent", { skip: LINE === '0.1' && 'its children are one-shot, and never resumed' }, () => {
  const shared = sharedHost()

  /** Runs a script that returns what its one agent gave it. */
  async function answerOf(replies) {
    const { host } = shared
    const parent = await host.create()
    await host.command(parent, '/permission danger-full-access')
    host.model.onRequest = ({ sessionId }) => {
      if (sessionId === parent) return
      host.model.queue(sessionId, ...replies)
      host.model.onRequest = () => {}
    }
    const script = "return 'got ' + JSON.stringify(await agent('Write the report.'))"
    return callTool(host, parent, 'workflow', { script, meta: { name: 'report', description: 'One report.' } })
  }

  test('that is cut off in its answer fails, and gives no half', async () => {
    assert.match(await answerOf([FIRST_HALF, SECOND_HALF]), /got null/)
  })

  test('that is cut off while it thinks is resumed, since its next reply is the whole answer', async () => {
    assert.match(
      await answerOf([{ reasoning: 'Let me think', finish: 'length' }, 'The whole report.']),
      /got \W+The whole report/,
    )
  })
})

describe('a parent', () => {
  const shared = sharedHost()

  test('gets both halves even when the notice starts a summary that is stopped', async () => {
    const { host } = shared
    const parent = await host.create()
    await host.prompt(parent, 'Build it.', { replies: [...work(), ...work(), ...work(), ...work()] })
    await host.configure({ budgetTokens: 16_000, summariseAhead: false })
    await host.until(ctx => Boolean(ctx.tools.get('compact_subagent')))
    const summary = hold()
    host.model.queueSummary(parent, summary)
    const child = await host.spawn(parent, { replies: [FIRST_HALF, SECOND_HALF], wait: false })
    await summary.requested
    await host.run((ctx, _, id) => ctx.agents.get(id).cancel({ kind: 'user' }, { keepInbox: true }), parent)
    await host.quiet()

    await host.prompt(parent, 'What did it say?')
    assert.ok(host.model.lastPrompt(parent).includes(SECOND_HALF))
    assert.ok(host.model.lastPrompt(parent).includes(FIRST_HALF.text))
    await assertContinuesWithoutPlugin(host, parent, child)
  })
})
