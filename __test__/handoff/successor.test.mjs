// The new session is an ordinary one, on the model that the user last picked.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { FLASH, LINE, PRO, assertContinuesWithoutPlugin, startHost } from '../harness/index.js'
import { callTool } from '../subagents/support.js'
import { handOff, startedSession } from './support.mjs'

test('a model and an effort that were picked since the last request go along, and stay', async () => {
  await using host = await startHost({ profile: 'web' })
  const source = await startedSession(host)
  const { provider } = await host.run((_, kit) => kit.route())
  await host.api('session.selectModel', { sessionId: source, provider, model: PRO, reasoningEffort: 'max' })
  // A pick also becomes the default, which must not be why the new session has it.
  await host.api('session.selectModel', {
    sessionId: await host.create(),
    provider,
    model: FLASH,
    reasoningEffort: 'high',
  })

  const { id } = await handOff(host, source)
  await host.prompt(id, 'Go on.')
  await assertContinuesWithoutPlugin(host, id)
  const configs = (await host.events(id, 'request/header')).map(({ data }) => data.header.config)
  assert.deepEqual(
    new Set(configs.map(({ model, reasoningEffort }) => `${model} ${reasoningEffort}`)),
    new Set([`${PRO} max`]),
  )
  assert.deepEqual(
    host.model.requestsOf(id).map(({ body }) => body.model),
    [PRO, PRO, PRO],
  )
})

test(
  'the one-shot runner can take it up by its id',
  { skip: LINE === '0.1' && 'this runner takes no id' },
  async () => {
    await using host = await startHost()
    const { id } = await handOff(host, await startedSession(host))
    await host.stop()
    await host.start({
      task: 'Finish the port.',
      patches: [{ id: 'headless-runner', config: { task: 'Finish the port.', sessionId: id } }],
    })
    assert.equal((await host.exited).code, 0, host.output)
    assert.match(host.model.lastPrompt(id), /Finish the port\./)
  },
)

test('a search reaches the predecessor, also from a session whose header names it as a parent', async () => {
  await using host = await startHost()
  const source = await host.create()
  await host.prompt(source, 'Port the billing module.', {
    replies: [{ reasoning: 'The rounding is half-even.', text: 'Ported.' }],
  })
  const { id, document } = await handOff(host, source)
  const [{ data: opening }] = (await host.events(id, 'user/message')).filter(
    ({ data }) => data.content[0].text === document,
  )
  await host.run(
    async (ctx, kit, parentSession, message) => {
      const meta = { parentSession, cwd: ctx.agents.get(parentSession).session.header.cwd }
      const { agent } = await ctx.agents.create({ sessionId: 'session-with-parent', meta, agentOptions: kit.route() })
      agent.followup(message)
    },
    source,
    opening,
  )
  await host.quiet()

  for (const successor of [id, 'session-with-parent']) {
    const found = await callTool(host, successor, 'lookup_raw_history', { query: 'half-even' })
    assert.match(found, new RegExp(`^Matches: 1 of 1\\.[^]*in session ${source}`))
  }
})
