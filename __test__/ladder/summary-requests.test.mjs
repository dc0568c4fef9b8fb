// What a summary request holds: its tools, its allowance, and no reasoning as plain text.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { FLASH, LINE, PRO } from '../harness/index.js'
import { Workshop, bash, size } from './support.js'

const shop = await Workshop.open({ window: 1_000_000 })
const { host, model } = shop

async function onRoute({ contextWindow, maxTokens, ...rest }) {
  const models = [FLASH, PRO].map(id => ({ id, contextWindow, ...rest }))
  await host.restart({ patches: [{ id: 'llm-deepseek', config: { maxTokens, models } }] })
  await shop.registered()
}

async function compacted(settings, reply, ...summaries) {
  const id = await shop.session(settings)
  await shop.steps(id, 'Build it.', 4, reply)
  model.queueSummary(id, ...summaries)
  assert.match(await shop.report(id, '/ctx compact'), /^Compacted/)
  return shop.summaries(id)
}

function addTool(name) {
  return host.run((ctx, kit, toolName) => {
    ctx.tools.register({
      name: toolName,
      description: 'Comes late.',
      parameters: { type: 'object', properties: {} },
      output: { schema: { type: 'boolean' }, render: () => kit.blocks('ok') },
      execute: async () => true,
    })
  }, name)
}

test("another model is given the session's replies and calls, and none of its reasoning", async () => {
  const summaryTarget = { provider: await host.run((_, kit) => kit.route().provider), model: PRO }
  const reply = () => ({ reasoning: 'A private thought.', text: 'A public remark.', calls: [bash()] })
  const [request] = await compacted({ summaryTarget }, reply)
  assert.equal(request.body.model, PRO)
  assert.match(request.text, /A public remark\..*make /s)
  assert.doesNotMatch(JSON.stringify(request.body.messages), /A private thought/)
})

test('thinking gets the room that stock gives it, or all that the window leaves', async () => {
  await onRoute({ contextWindow: 1_000_000, maxTokens: 256_000 })
  assert.equal((await compacted())[0].body.max_tokens, 65_536)

  await onRoute({ contextWindow: 64_000, maxTokens: 60_000 })
  const [request] = await compacted()
  assert.ok(request.body.max_tokens > 32_000 && size(request) + request.body.max_tokens <= 64_000)
})

test('a small allowance is never raised, and a summary that was cut off is asked for in fewer words', async () => {
  await onRoute({ contextWindow: 64_000, maxTokens: 1024 })
  const requests = await compacted({}, undefined, { text: 'Done:', finish: 'length' })
  assert.deepEqual(
    requests.map(({ body }) => body.max_tokens),
    [1024, 1024],
  )
  const [first, second] = requests.map(({ text }) => Number(/at most (\d+) words\.$/.exec(text)[1]))
  assert.ok(second < first)
})

for (const toolUpdate of LINE === '0.1' ? [undefined] : [undefined, 'addition-only', 'in-history']) {
  test(`a tool added in the kept tail leaves the summary its cache (toolUpdate: ${toolUpdate})`, async () => {
    await onRoute({ contextWindow: 200_000, maxTokens: 4096, toolUpdate })
    const id = await shop.session()
    await shop.steps(id, 'Build it.', 1)
    await addTool('early')
    await shop.steps(id, 'Go on.', 5)
    await addTool('late')
    await host.prompt(id, 'Go on.', { replies: [{ error: { status: 413, message: 'Payload too large.' } }] })

    const [summary] = shop.summaries(id)
    const names = summary.body.tools.map(tool => tool.function.name)
    assert.deepEqual([names.includes('early'), names.includes('late')], [true, !toolUpdate])
    assert.ok(summary.usage.miss < 600, `${summary.usage.miss} tokens missed the cache`)
  })
}

test('every log goes on without the plugin', () => shop.assertAllSound())
