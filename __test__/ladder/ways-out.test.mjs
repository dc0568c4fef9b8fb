import assert from 'node:assert/strict'
import { test } from 'node:test'
import {
  Workshop,
  bash,
  checkpointOf,
  code,
  framed,
  occurrences,
  read,
  runtimeContext,
  size,
  toolResults,
  windowOf,
} from './support.js'

const WINDOW = 40_000
const shop = await Workshop.open({ window: WINDOW })
const { host, model } = shop
const PAGED = /\n\[context-keeper paged: .* at (log:\d+)\]$/
const isCut = request => windowOf(request) > 0
const refusals = id => shop.turns(id).filter(request => request.overflowed).length
const chinese = (count, from = 0) =>
  Array.from({ length: count }, (_, index) => `第${from + index}号账目已经核对完毕，没有发现任何差错。`).join('\n')

/** Runs `work` against a provider whose real limit is lower than the window that the host was told. */
async function withLimit(tokens, work) {
  model.window = tokens
  try {
    await work()
  } finally {
    model.window = WINDOW
  }
}

test('a newest step that does not fit is paged, exempt tools included, and each result gets a first look', async () => {
  const id = await shop.session()
  await shop.steps(id, 'Build it.', 3)
  const calls = [read('a.js', code(140_000)), read('small.js', code(600)), read('b.js', code(45_000))]
  const [a, small, b] = await shop.call(id, ...calls)

  assert.equal(small, calls[1].result)
  for (const [sent, { result }] of [
    [a, calls[0]],
    [b, calls[2]],
  ]) {
    assert.match(sent, PAGED)
    assert.ok(sent.startsWith(result.slice(0, 2000)))
  }
  assert.equal(await shop.restore(id, { path: PAGED.exec(b)[1] }), calls[2].result)
  shop.assertNoOverflow(id)
})

test('a large result that fits after a cut is seen whole', async () => {
  const id = await shop.session()
  await shop.steps(id, 'Build it.', 6)
  const call = read('a.js', code(60_000))
  assert.deepEqual(await shop.call(id, call), [call.result])
  assert.equal(windowOf(shop.last(id)), 1)
  shop.assertNoOverflow(id)
})

test('the incoming prompt is counted, and is sent whole after the cut that it causes', async () => {
  const id = await shop.session()
  await shop.steps(id, 'Build it.', 6)
  const paste = code(60_000)
  await host.prompt(id, paste)
  assert.equal(windowOf(shop.last(id)), 1)
  assert.equal(occurrences(shop.last(id).text, paste), 1)
  shop.assertNoOverflow(id)
})

test('carried facts and the summary make way for a prompt that only just fits', async () => {
  const id = await shop.session()
  await shop.steps(id, `Never push.\n${code(9000)}`, 5, (_, step) => ({
    calls: [read(`${step}.js`, code(4000)), bash(code(2000))],
  }))
  const paste = code(Math.floor(3.5 * (0.96 * (WINDOW - 4096) - size(shop.turns(id)[0]) + 700)))
  model.queueSummary(id, code(9000))
  await host.prompt(id, paste)
  assert.ok(shop.last(id).text.includes(paste))
  assert.match(framed(checkpointOf(shop.last(id)), 'ck-user')[0], /^Never push\./)
  shop.assertNoOverflow(id)
})

test('a reply too large for the window is cut before the provider has to refuse it, and its result is still shown', async () => {
  const id = await shop.session()
  const call = {
    name: 'bash',
    arguments: { command: `cat > big.js <<END\n${code(120_000)}\nEND` },
    result: 'No space left on device.',
  }
  await shop.call(id, call)
  assert.match(framed(checkpointOf(shop.last(id)), 'ck-unread')[0], /No space left on device\.$/)
  shop.assertNoOverflow(id)
})

test('a prompt larger than the window is carried in part within its turn, and can be read in full', async () => {
  const id = await shop.session()
  const paste = `Find the leak in this log.\n${code(200_000)}\nAnswer in one line.`
  await host.prompt(id, paste)
  assert.equal(await shop.ending(id), 'completed')
  const [carried] = framed(checkpointOf(shop.last(id)), 'ck-user')
  const [, path] = /^Find the leak in this log\..*the whole is at (log:\d+).*Answer in one line\.$/s.exec(carried)
  const [restored] = await shop.call(id, { name: 'tiered_restore', arguments: { path, offset: 150_000 } })
  const [, text, end] = /^(.+)\n\[bytes 150000 to (\d+) of 200047;/s.exec(restored)
  assert.equal(text, paste.slice(150_000, Number(end)))
})

test('an overflow error is recovered from within the turn, with the request and the newest result', async () => {
  const id = await shop.session()
  const calls = []
  await withLimit(28_000, () =>
    shop.work(id, 'Build it, and never push.', isCut, (_, step) => ({ calls: [(calls[step] = bash())] })),
  )
  assert.equal(refusals(id), 1)
  assert.match(checkpointOf(shop.last(id)), /kind="summary"/)
  assert.deepEqual(framed(checkpointOf(shop.last(id)), 'ck-user'), ['Build it, and never push.'])
  assert.equal(toolResults(shop.last(id)).at(-1), calls.at(-1).result)
  const runtime = await runtimeContext(host, id)
  assert.ok(shop.last(id).text.includes(runtime), 'the retry lacks the runtime context')
  assert.doesNotMatch(await shop.report(id), /paused|refused/)
})

test('an overflow is recovered from even when no summary can be had, and the user is told why', async () => {
  const id = await shop.session({ compactionRetries: 0 })
  model.queueSummary(id, ...Array(9).fill({ error: { status: 500, message: 'The summary route is down.' } }))
  await withLimit(24_000, () => shop.work(id, 'Never push.', isCut))
  assert.deepEqual(framed(checkpointOf(shop.last(id)), 'ck-user'), ['Never push.'])
  assert.match(await shop.report(id), /removed with no summary.*The summary route is down/)
})

test('a request refused for its bytes is an overflow too', async () => {
  const id = await shop.session()
  await shop.steps(id, 'Build it.', 3)
  await host.prompt(id, 'Look again.', { replies: [{ error: { status: 413, message: 'Payload too large.' } }] })
  assert.equal(await shop.ending(id), 'completed')
  assert.equal(windowOf(shop.last(id)), 1)
  assert.equal(occurrences(shop.last(id).text, 'Look again.'), 1)
})

test('when nothing can shrink, the turn ends after a few tries with one clear message, and the next one works', async () => {
  const id = await shop.session()
  await shop.steps(id, 'Build it.', 3)
  await withLimit(5000, () => host.prompt(id, 'Go on.'))
  assert.equal(await shop.ending(id), 'error')
  assert.ok(model.requestsOf(id).filter(request => request.overflowed).length <= 12)
  assert.match(await shop.report(id), /nothing more can be taken out/)
  assert.equal(
    host.pluginLogs.filter(({ text }) => /nothing more can be taken out|Cuts are paused/.test(text)).length,
    1,
  )

  await shop.steps(id, 'Try again.', 1)
  assert.match(shop.last(id).text, /Build it\..*Go on\..*Try again\./s)
  assert.doesNotMatch(await shop.report(id), /nothing more/)
})

test('Chinese is counted at its real weight, and the host is told its own price for what a cut replaces', async () => {
  const id = await shop.session()
  await shop.steps(id, '核对账目，绝对不要推送。', 4, (_, step) => ({ calls: [bash(chinese(110, 1000 * step))] }))
  const paste = chinese(1050)
  await host.prompt(id, paste)
  await shop.work(
    id,
    '继续。',
    request => windowOf(request) === 3,
    (_, step) => ({ calls: [read(`账目${step}.txt`, chinese(10)), bash(chinese(130))] }),
  )

  shop.assertNoOverflow(id)
  assert.ok(shop.turns(id).some(request => request.text.includes(paste)))
  assert.equal(framed(checkpointOf(shop.last(id)), 'ck-user')[0], '核对账目，绝对不要推送。')
  const mispriced = await host.run((ctx, kit, sessionId) => {
    const { session } = ctx.agents.get(sessionId)
    const events = kit.eventsOf(session)
    const price = seqs =>
      seqs.reduce((sum, seq) => sum + ctx.tokenMeter.estimateMessage(session.deriveEventMessage(events[seq])), 0)
    return events.filter(({ data }) => data.shadowedSeqs && data.shadowedTokenCount !== price(data.shadowedSeqs))
  }, id)
  assert.deepEqual(mispriced, [])
})

test("the provider's count decides, whether it is far above the estimate or below it", async () => {
  for (const factor of [1.8, 0.6]) {
    const id = await shop.session({ summariseAhead: false })
    const reply = request => ({ calls: [bash()], usage: { hit: 0, miss: Math.round(factor * size(request)) } })
    await withLimit(WINDOW / factor + 4096, () => shop.work(id, 'Build it.', isCut, reply))
    const largest = size(shop.turns(id).at(-2))
    assert.ok(largest > 0.68 * (WINDOW - 4096) && largest < 0.82 * (WINDOW - 4096), `cut after ${largest} tokens`)
    assert.deepEqual(
      shop.summaries(id).map(({ usage }) => usage.miss < 600),
      [true],
      'the summary missed the cache',
    )
  }
})

test('with no room under the cut line, cuts pause with one message and come only when the window is full', async () => {
  const id = await shop.session({ budgetTokens: 8000 })
  await shop.steps(id, 'Build it.', 28)
  const cuts = await shop.cuts(id)
  assert.ok(cuts >= 1 && cuts <= 3 && shop.summaries(id).length === cuts, `${cuts} cuts in 28 steps`)
  const notices = (await host.events(id, 'user/message')).filter(({ data }) =>
    data.content[0].text.startsWith('[context-keeper:stuck'),
  )
  assert.equal(notices.length, 1)
  assert.equal(host.pluginLogs.filter(({ text }) => text.startsWith('Cuts are paused')).length, 1)
  assert.match(await shop.report(id), /Cuts are paused.*Raise budgetTokens/)
  shop.assertNoOverflow(id)
})

test('a large output allowance is kept free', async () => {
  await host.restart({ maxOutput: 18_000, settings: {} })
  await shop.registered()
  const id = await shop.session()
  await shop.work(id, 'Build it.', request => windowOf(request) === 2)
  assert.equal(shop.last(id).body.max_tokens, 18_000)
  shop.assertNoOverflow(id)
})

test('every log that was paged or overflowed continues without the plugin', () =>
  shop.assertAllSound({ maxOutput: 4096 }))
