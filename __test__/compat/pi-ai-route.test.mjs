import assert from 'node:assert/strict'
import { test } from 'node:test'
import { PI_AI_PROVIDER, startHost } from '../harness/index.js'

const WINDOW = 30_000

test('the scripted model follows its queues on a pi-ai route with no output allowance', async () => {
  await using host = await startHost({ piAi: true, window: WINDOW, maxOutput: null, fakeTools: ['bash'] })
  const id = await host.create()
  const build = { name: 'bash', arguments: { command: 'make' }, result: 'compiling\n'.repeat(500) }
  await host.prompt(id, `Build it. ${'Take care over it. '.repeat(600)}`, { replies: [{ calls: [build] }, 'Built.'] })

  const [, { body, usage }] = host.model.requestsOf(id, 'turn')
  const { data } = (await host.events(id, 'assistant/message')).at(-1)
  assert.equal(data.message.source.provider, PI_AI_PROVIDER)
  assert.deepEqual([data.usage.cacheReadTokens, data.usage.inputTokens], [usage.hit, usage.miss])
  assert.ok(body.max_tokens > WINDOW / 4, 'pi-ai asks for what the window has left')

  host.model.queueSummary(id, 'The build went well.')
  assert.equal((await host.command(id, '/compact')).kind, 'success')
  await host.prompt(id, 'Go on.')
  assert.equal(host.model.requestsOf(id, 'summary').length, 1)
  assert.match(host.model.lastPrompt(id), /The build went well\./)
})
