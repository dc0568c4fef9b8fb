// A summariser that hangs, fails or is rate limited, and refusals that the host does not class.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { DEFAULT_SUMMARY } from '../harness/index.js'
import { Workshop, bash, checkpointOf, code, framed, size, windowOf } from './support.js'

const WINDOW = 40_000
const USABLE = WINDOW - 4096
const IN_STEP = { summariseAhead: false }
const AT_A_LOW_LINE = { ...IN_STEP, thresholdRatio: 0.6 }
const ONLY_WHEN_FULL = { ...IN_STEP, thresholdRatio: 0.99 }
const MOST_PROBE_TOKENS = 100
const RATE_LIMIT_MS = 2000

// The host ends a silent request long before the plugin would. `cargo test` has the plugin's own limits.
const shop = await Workshop.open({ window: WINDOW, adapter: { streamIdleTimeoutMs: 4000 } })
const { host, model } = shop

const error = (status, message, retryAfter) => ({ error: { status, message, retryAfter } })
const hangs = request => request.ended.then(() => undefined)
const failsSlowly = () => ({ ...error(503, 'The summary route is down.'), delayMs: 500 })
const failsFast = () => error(400, 'The summary route is down.')

const isProbe = request => size(request) < MOST_PROBE_TOKENS
const realSummaries = id => shop.summaries(id).filter(request => !isProbe(request))
const hasSummary = request => framed(checkpointOf(request), 'ck-summary').includes(DEFAULT_SUMMARY)
const inWindow = index => request => windowOf(request) >= index

/** A session of a newly loaded plugin, which knows nothing of the summariser. */
async function summarisedBy(summariser, settings) {
  await host.disablePlugin()
  await shop.configure(settings)
  model.respond = request => (request.kind === 'summary' ? summariser(request) : undefined)
  return shop.session(settings)
}

for (const [trouble, summariser, where, settings, tries] of [
  ['hangs', hangs, 'ahead', {}, 1],
  ['hangs', hangs, 'at a full window', ONLY_WHEN_FULL, 1],
  ['fails slowly', failsSlowly, 'at the cut line', AT_A_LOW_LINE, 2],
  ['fails fast', failsFast, 'ahead', {}, 2],
]) {
  test(`a summariser that ${trouble}, first met ${where}, is asked for one summary in three windows`, async () => {
    const id = await summarisedBy(summariser, settings)
    await shop.work(id, 'Build it, and never push.', inWindow(3))
    assert.equal(realSummaries(id).length, tries)
    assert.ok(shop.summaries(id).filter(isProbe).length <= 5)
    assert.match(checkpointOf(shop.last(id)), /kind="fallback"/)
    assert.deepEqual(framed(checkpointOf(shop.last(id)), 'ck-user'), ['Build it, and never push.'])
    assert.match(await shop.report(id), /no summary.*checked in the background/)
    shop.assertNoOverflow(id)
  })
}

test('other sessions and subagents cut at the line without asking it, and summaries come back by themselves', async () => {
  const first = await summarisedBy(failsFast, AT_A_LOW_LINE)
  await shop.work(first, 'Build it.', inWindow(1))
  const child = await host.spawn(first, { replies: [shop.labour(inWindow(1))] })
  const second = await shop.session(AT_A_LOW_LINE)
  await shop.work(second, 'Build it.', inWindow(1))
  for (const id of [child, second]) {
    assert.deepEqual(realSummaries(id), [])
    assert.match(framed(checkpointOf(shop.last(id)), 'ck-no-summary')[0], /The summary route is down/)
    assert.ok(shop.turns(id).every(request => size(request) < 0.62 * USABLE))
  }

  model.respond = () => undefined
  await shop.work(second, 'Go on.', hasSummary)
  assert.doesNotMatch(await shop.report(second), /no summary/)
})

test('a command still asks a sick summariser, and its answer ends the sickness', async () => {
  const id = await summarisedBy(failsFast, AT_A_LOW_LINE)
  await shop.work(id, 'Build it.', inWindow(1))
  await shop.steps(id, 'Go on.', 2)
  model.respond = request => (request.kind === 'summary' && isProbe(request) ? failsFast() : undefined)
  assert.match(await shop.report(id, '/ctx compact'), /^Compacted/)
  await shop.work(id, 'Go on.', inWindow(3))
  assert.match(checkpointOf(shop.last(id)), /kind="summary"/)
})

for (const [refusal, tries] of [
  [error(429, 'Input tokens exceed your rate limit.'), [3, 4]],
  [error(429, 'Slow down.', 3), [2]],
  [error(503, 'Overloaded.'), [2]],
]) {
  test(`two seconds of "${refusal.error.message}" at a full window cost no summary`, async () => {
    let since
    const briefly = ({ receivedAt }) => (receivedAt - (since ??= receivedAt) < RATE_LIMIT_MS ? refusal : undefined)
    const id = await summarisedBy(briefly, ONLY_WHEN_FULL)
    await shop.work(id, 'Build it.', inWindow(1))
    assert.ok(hasSummary(shop.last(id)))
    const requests = shop.summaries(id)
    assert.ok(tries.includes(requests.length), `${requests.length} requests`)
    assert.equal(requests.at(-1).text, requests[0].text)
  })
}

test('an overflow that the host does not class is recovered from, in a step and in its summary', async () => {
  await summarisedBy(() => undefined, { compactionRetries: 0 })
  for (const wording of [
    'Prompt exceeds max length',
    'prompt is too long: 21000 tokens > 20000 maximum',
    'Input token exceed the limit',
    'the request exceeds the available context size, try increasing it',
    '输入内容过长，请缩短后重试',
  ]) {
    const id = await shop.session({ compactionRetries: 0 })
    await shop.steps(id, 'Build it.', 3, () => ({ calls: [bash(code(7000))] }))
    model.queueSummary(id, error(400, wording))
    await host.prompt(id, 'Go on.', { replies: [error(400, wording)] })
    assert.equal(await shop.ending(id), 'completed', wording)
    assert.ok(hasSummary(shop.last(id)), wording)
    assert.equal(shop.summaries(id).at(-1).body.tools, undefined)
  }
})

test('a rate limit that speaks of tokens cuts nothing', async () => {
  const id = await shop.session()
  await shop.steps(id, 'Build it.', 3)
  for (const refusal of [error(429, 'Input token exceed the limit'), error(400, 'Input tokens exceed 9000 per minute')])
    await host.prompt(id, 'Go on.', { replies: [refusal] })
  assert.deepEqual(shop.summaries(id), [])
  assert.equal(await shop.cuts(id), 0)
})

test('every log goes on without the plugin', () => shop.assertAllSound())
