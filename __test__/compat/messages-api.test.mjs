import assert from 'node:assert/strict'
import { test } from 'node:test'
import { startHost } from '../harness/index.js'
import { TOOLS, call, toolsIn } from './support.mjs'

// The pinned host's DeepSeek adapter speaks the chat API, so its adapter for other providers is the client here.
test('the scripted model serves the Messages API of DSH 0.2', async () => {
  await using host = await startHost({ fakeTools: ['bash'] })
  const scripted = {
    api: 'anthropic-messages',
    apiKeyEnv: 'DEEPSEEK_API_KEY',
    baseURL: host.model.url,
    models: [{ id: 'model', contextWindow: 100_000 }],
  }
  await host.restart({
    patches: [
      { id: 'llm-pi-ai', config: { providers: { scripted } } },
      { id: 'agent-default-model', config: { provider: 'scripted', model: 'model' } },
    ],
  })
  const id = await host.create()
  const replies = [
    { text: 'Building.', ...call('bash', { command: 'make' }, 'It built.') },
    { reasoning: 'Hm.', text: 'Half of', finish: 'length' },
  ]
  host.model.respond = () => replies.shift()
  await host.prompt(id, 'Build.')

  const { body, usage } = host.model.requests[1]
  const [reply, result] = body.messages.slice(-2)
  assert.deepEqual([body.messages[0].role, body.messages[1].content, reply.content], ['system', 'Build.', 'Building.'])
  assert.deepEqual(reply.tool_calls[0].function, { name: 'bash', arguments: '{"command":"make"}' })
  assert.deepEqual(result, { role: 'tool', tool_call_id: reply.tool_calls[0].id, content: 'It built.' })
  assert.deepEqual(toolsIn({ body }), TOOLS)

  const { data } = (await host.events(id, 'assistant/message')).at(-1)
  assert.deepEqual(
    data.message.content.map(({ type, text }) => [type, text]),
    [
      ['reasoning', 'Hm.'],
      ['text', 'Half of'],
    ],
  )
  assert.ok(usage.hit > usage.miss)
  assert.deepEqual([data.usage.cacheReadTokens, data.usage.inputTokens], [usage.hit, usage.miss])
  assert.equal((await host.events(id, 'turn/end'))[0].data.reason.kind, 'max-tokens')
})
