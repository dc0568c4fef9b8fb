// A failed summary is shown to the host's listeners, which may remove its cause.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { FLASH, LINE } from '../harness/index.js'
import { Workshop } from './support.js'

const skip = LINE === '0.1' && 'this host has no such listeners'
const WINDOW = 200_000
const IMAGES = 3

const shop = await Workshop.open({ window: WINDOW })
const { host, model } = shop

function imageLimit(maxImagesPerRequest) {
  const models = [{ id: FLASH, contextWindow: WINDOW, inputModalities: ['text', 'image'] }]
  return [{ id: 'llm-deepseek', config: { maxTokens: 4096, models, maxImagesPerRequest, imageOffloadCountQuantum: 1 } }]
}

/** A session that holds one image more than its route now takes. */
async function overImageLimit(settings) {
  await host.restart({ patches: imageLimit(IMAGES), settings: {} })
  const id = await shop.session()
  await shop.steps(id, 'Look at these.', IMAGES, () => ({ calls: [shop.screenshot()] }))
  await shop.steps(id, 'Build it.', 8)
  await host.restart({ patches: imageLimit(IMAGES - 1), settings })
  await shop.registered()
  return id
}

async function assertOffloadedAndSummarised(id) {
  const types = (await host.events(id)).map(({ type }) => type)
  assert.deepEqual(
    types.filter(type => /^(image\/offload|compaction\/summary)$/.test(type)),
    ['image/offload', 'compaction/summary'],
  )
  assert.equal(shop.summaries(id).length, 1)
  assert.ok(shop.summaries(id)[0].body.tools, "the summary did not repeat the session's own prompt")
}

test('/compact has the oldest image taken out, and then succeeds', { skip }, async () => {
  const id = await overImageLimit({})
  await shop.report(id, '/compact')
  await assertOffloadedAndSummarised(id)
})

test('so does a cut before a step, and that costs none of its retries', { skip }, async () => {
  const id = await overImageLimit({ budgetTokens: 16_000, summariseAhead: false, compactionRetries: 0 })
  await host.prompt(id, 'Go on.')
  await assertOffloadedAndSummarised(id)
})

test("another plugin sees the provider's own failure, and can have the summary tried again", { skip }, async () => {
  const id = await shop.session({ compactionRetries: 0 })
  await shop.steps(id, 'Build it.', 4)
  await host.run(
    (ctx, kit) =>
      void ctx.on('compaction/summary-error', ({ error }) => {
        kit.state.seen = [error.name, error.failure?.status]
        return error.failure?.status === 402
      }),
  )
  model.queueSummary(id, { error: { status: 402, message: 'Top up your account.' } })
  const { kind } = await host.command(id, '/compact')
  assert.deepEqual(await host.run((_, kit) => kit.state.seen), ['LlmError', 402])
  assert.equal(kind, 'success')
})

test('every log goes on without the plugin', { skip }, () => shop.assertAllSound())
