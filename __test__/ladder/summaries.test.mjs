import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { DEFAULT_SUMMARY, FLASH, PRO, SMALL_HEADROOM, hold, messageText, scratchFolder } from '../harness/index.js'
import {
  Workshop,
  bash,
  catalog,
  checkpointOf,
  code,
  continues,
  framed,
  occurrences,
  runtimeContext,
  size,
  toolResults,
  windowOf,
} from './support.js'

const shop = await Workshop.open({ patches: [...SMALL_HEADROOM, catalog({ [FLASH]: 40_000, [PRO]: 12_000 })] })
const { host, model } = shop
const IN_STEP = { summariseAhead: false }
const isCut = request => windowOf(request) > 0
const instruction = request => messageText(request.body.messages.at(-1))
const target = async () => ({ provider: await host.run((_, kit) => kit.route().provider), model: PRO })

/** A session with enough history for a cut to be worth making. */
async function grown(settings, steps = 3, reply) {
  const id = await shop.session(settings)
  await shop.steps(id, 'Build it.', steps, reply)
  return id
}

test('one long tool loop is summarised on its warm prefix, between steps, and goes on from the request and a raw tail', async () => {
  const id = await shop.session(IN_STEP)
  const reply = (_, step) => ({
    reasoning: `Thinking about step ${step}.`,
    text: `Step ${step}.`,
    calls: [bash(code(2500)), bash(code(2500)), bash(code(2500))],
  })
  await shop.work(id, 'Port the ledger, and leave the schema alone.', isCut, reply)

  const [summary, ...more] = shop.summaries(id)
  const [before, after] = shop.turns(id).slice(-2)
  assert.deepEqual(more, [])
  const prefix = { body: { ...summary.body, messages: summary.body.messages.slice(0, -1) } }
  assert.ok(continues(before, prefix), "the summary request is not the session's own prompt")
  assert.ok(summary.usage.miss < 600)
  // DSH 0.2 also sends the log's newest events, which are no part of the prompt.
  const envelope = ({ body: { messages: _messages, max_tokens: _limit, dsh_session_log: _events, ...rest } }) => rest
  assert.deepEqual(envelope(summary), envelope(before))
  assert.ok(summary.body.max_tokens <= before.body.max_tokens)

  assert.deepEqual(framed(checkpointOf(after), 'ck-user'), ['Port the ledger, and leave the schema alone.'])
  assert.deepEqual(framed(checkpointOf(after), 'ck-summary'), [DEFAULT_SUMMARY])
  const tail = before.body.messages.slice(prefix.body.messages.length)
  assert.deepEqual(after.body.messages.slice(2, 2 + tail.length), tail, 'the tail is not what the summary left out')
  const newest = after.body.messages.findLast(message => message.role === 'assistant')
  assert.equal(newest.reasoning_content, `Thinking about step ${shop.turns(id).length - 1}.`)
  assert.deepEqual(
    toolResults(after)
      .slice(-3)
      .map(result => result.length),
    [2500, 2500, 2500],
  )
  const turns = shop.turns(id).slice(0, -1)
  assert.ok(
    turns.slice(1).every((request, index) => continues(request, turns[index])),
    'the prefix changed before the cut',
  )
  shop.assertNoOverflow(id)

  const [first] = await host.events(id, 'tool/result')
  assert.equal(await shop.restore(id, { path: `log:${first.seq}` }), toolResults(before)[0])
  assert.equal((await shop.tier(id, 'Cut')).runs, 1)
})

test("the project's instructions and the runtime context are in the first request after a cut, once each", async () => {
  const cwd = scratchFolder('project')
  writeFileSync(join(cwd, 'AGENTS.md'), 'Indent with three spaces.')
  const id = await shop.session(IN_STEP, { cwd })
  await shop.work(id, 'Build it.', isCut)
  await shop.steps(id, 'Go on.', 1)
  const runtime = await runtimeContext(host, id)
  for (const request of shop.turns(id).filter(isCut)) {
    assert.deepEqual(
      [occurrences(request.text, 'Indent with three spaces.'), occurrences(request.text, runtime)],
      [1, 1],
    )
  }
})

test('stock /compact and /ctx compact give the same checkpoint, from events that hold only what stock writes', async () => {
  const calls = [bash(), bash(), bash()]
  const twin = () =>
    grown({ summaryGuidance: 'Name every port.' }, calls.length, (_, step) => ({ calls: [calls[step - 1]] }))
  const [ours, stock] = [await twin(), await twin()]
  await shop.report(ours, '/ctx compact the cache bug')
  await shop.report(stock, '/compact')
  assert.deepEqual(framed(instruction(shop.summaries(ours)[0]), 'ck-guidance'), ['Name every port.', 'the cache bug'])
  assert.deepEqual(framed(instruction(shop.summaries(stock)[0]), 'ck-guidance'), ['Name every port.'])

  const checkpoints = []
  for (const id of [ours, stock]) {
    await host.prompt(id, 'Go on.')
    checkpoints.push(checkpointOf(shop.last(id)).replace(/window_id="[^"]+"/g, ''))
    const [start, summary, end] = (await host.events(id))
      .filter(({ type }) => type.startsWith('compaction/'))
      .map(({ data }) => data)
    assert.deepEqual(Object.keys(summary).sort(), [
      'compactionId',
      'model',
      'provider',
      'shadowedRange',
      'shadowedSeqs',
      'shadowedTokenCount',
      'sourceCommandId',
      'summary',
      'usage',
    ])
    assert.deepEqual(
      [start, end],
      Array(2).fill({ compactionId: summary.compactionId, sourceCommandId: summary.sourceCommandId, turn: null }),
    )
  }
  assert.deepEqual(framed(checkpoints[0], 'ck-user'), ['Build it.'])
  assert.equal(checkpoints[0], checkpoints[1])

  await shop.report(ours, '/ctx compact')
  assert.equal(shop.summaries(ours).length, 1, 'a request was spent on a history with nothing new in it')
})

test('a summary that is blank, cut off, looping, no smaller or an error is refused, and the history stays as it was', async () => {
  const id = await grown({ compactionRetries: 0 })
  const refused = [
    [{ text: ' \n' }, /blank/],
    [{ reasoning: 'Let me think about what matters.' }, /blank/],
    [{ text: 'Done: the first half of', finish: 'length' }, /cut off/],
    ['The build passed.\n'.repeat(1500), /repeats itself/],
    [code(30_000), /no smaller/],
    [{ calls: [{ name: 'bash', arguments: { command: 'make' } }] }, /called a tool/],
    [{ error: { status: 503, message: 'The server is busy.' } }, /The server is busy/],
  ]
  for (const [reply, cause] of refused) {
    model.queueSummary(id, reply)
    const { kind, text } = await host.command(id, '/ctx compact')
    assert.equal(kind, 'error')
    assert.match(text, cause)
  }
  assert.equal((await host.events(id, 'compaction/end')).filter(({ data }) => data.error).length, refused.length)
  await host.prompt(id, 'Go on.')
  assert.ok(continues(shop.last(id), shop.turns(id).at(-2)))
})

test('the second try suits the failure: no tools after a call, no images after a refusal', async () => {
  const id = await shop.session()
  async function retryAfter(failure, ...calls) {
    await shop.call(id, bash(), bash(), ...calls)
    model.queueSummary(id, failure)
    assert.match(await shop.report(id, '/ctx compact'), /^Compacted/)
    return shop.summaries(id).slice(-2)
  }
  const [, plain] = await retryAfter({ calls: [{ name: 'bash' }] })
  assert.equal(plain.body.tools, undefined)

  for (const status of [413, 400]) {
    const requests = await retryAfter({ error: { status, message: 'No images, please.' } }, shop.screenshot())
    assert.deepEqual(
      requests.map(({ images }) => images > 0),
      [true, false],
    )
    assert.match(requests[1].text, /\[image\]/)
  }
})

test('a summaryTarget with a small window gets the whole span in parts, in requests built for its own route', async () => {
  const summaryTarget = await target()
  const id = await shop.session({ summaryTarget })
  await host.run(
    (ctx, _, session) =>
      void ctx.agents
        .get(session)
        .ctx.on('agent/request', async (_step, next) => ({ ...(await next()), reasoningEffort: 'max' })),
    id,
  )
  await shop.steps(id, 'Build it.', 6)
  model.queueSummary(id, ...Array.from({ length: 9 }, (_, part) => `Summary after part ${part}.`))
  await shop.report(id, '/ctx compact')

  const parts = shop.summaries(id)
  assert.ok(parts.length > 1)
  assert.equal(shop.last(id).effort, 'max')
  for (const [index, part] of parts.entries()) {
    assert.equal(part.body.model, PRO)
    assert.notEqual(part.effort, 'max')
    assert.ok(size(part) + part.body.max_tokens <= 12_000)
    assert.deepEqual(framed(part.text, 'ck-summary'), index === 0 ? [] : [`Summary after part ${index - 1}.`])
  }
  for (const result of toolResults(shop.last(id)))
    assert.ok(
      parts.some(part => part.text.includes(result)),
      'the summariser missed a result',
    )
  await host.prompt(id, 'Go on.')
  assert.deepEqual(framed(checkpointOf(shop.last(id)), 'ck-summary'), [`Summary after part ${parts.length - 1}.`])
  assert.equal((await host.events(id, 'compaction/summary'))[0].data.model, PRO)
})

test("an empty or half-filled summaryTarget leaves the summary to the session's model, and the second is reported", async () => {
  for (const [summaryTarget, status] of [
    [{}, 'status=ok'],
    [{ model: PRO }, 'status=warn problems=half-filled-summaryTarget'],
  ]) {
    const id = await grown({ summaryTarget })
    await shop.report(id, '/ctx compact')
    assert.deepEqual(
      shop.summaries(id).map(({ body }) => body.model),
      [FLASH],
    )
    assert.ok(host.pluginLogs.some(({ text }) => text.includes(`${status} session=${id}`)))
  }
})

test('when summaries keep failing, the cut is made with the carried facts and the cause', async () => {
  const id = await shop.session({ ...IN_STEP, compactionRetries: 0 })
  model.queueSummary(id, ...Array(20).fill({ error: { status: 500, message: 'The summary route is down.' } }))
  await shop.work(id, 'Build it, and never push.', () => shop.summaries(id).length > 0)
  assert.match(await shop.report(id), /The summary route is down/)
  assert.equal(await shop.cuts(id), 0)

  await shop.work(id, 'Go on.', isCut, () => ({ calls: [bash(code(500))] }))
  const checkpoint = checkpointOf(shop.last(id))
  assert.match(checkpoint, /kind="fallback"/)
  assert.deepEqual(framed(checkpoint, 'ck-user'), ['Build it, and never push.'])
  assert.match(framed(checkpoint, 'ck-no-summary')[0], /The summary route is down/)
  const { source } = (await host.events(id, 'user/message')).findLast(({ data }) => data.source.form === 'notice').data
  assert.match(source.summary, /no summary.*The summary route is down/)
  assert.ok(host.pluginLogs.some(({ text }) => text.includes(`status=warn problems=summary-failing session=${id}`)))
  shop.assertNoOverflow(id)
})

test('a summary made ahead lets the agent work on, and is committed at the line with all that came since as the tail', async () => {
  const id = await shop.session()
  const summary = hold('Written ahead.')
  model.queueSummary(id, summary)
  const small = () => ({ calls: [bash(code(1500))] })
  await shop.steps(id, 'Build it.', 5)
  await shop.work(id, 'Go on.', () => shop.summaries(id).length > 0, small)
  await shop.steps(id, 'Go on while it is written.', 1, small)
  assert.equal(await shop.cuts(id), 0)
  summary.release()
  const request = await summary.requested
  await request.ended
  await shop.report(id, '/ctx pin Pinned after the summary was asked for.')
  await shop.work(id, 'Go on.', isCut, small)

  const [before, after] = shop.turns(id).slice(-2)
  assert.deepEqual(shop.summaries(id), [request])
  assert.ok(request.usage.miss < 600)
  assert.deepEqual(framed(checkpointOf(after), 'ck-summary'), ['Written ahead.'])
  assert.deepEqual(framed(checkpointOf(after), 'ck-pin'), ['Pinned after the summary was asked for.'])
  const tail = before.body.messages.slice(request.body.messages.length - 1)
  assert.ok(tail.length > 4)
  assert.deepEqual(after.body.messages.slice(2, 2 + tail.length), tail)
})

/** A session whose summary has been requested ahead, and is not answered yet. */
async function waitingAhead() {
  const id = await shop.session()
  const summary = hold('Written ahead.')
  model.queueSummary(id, summary)
  await shop.steps(id, 'Build it.', 5)
  await shop.work(
    id,
    'Go on.',
    () => shop.summaries(id).length > 0,
    () => ({ calls: [bash(code(1500))] }),
  )
  return { id, summary, request: await summary.requested }
}

test('a summary made ahead is dropped when its span changes', async () => {
  const { id, request } = await waitingAhead()
  await shop.report(id, '/compact')
  assert.equal(await request.ended, 'aborted')
  await shop.work(id, 'Go on.', next => windowOf(next) === 2)
  assert.deepEqual(framed(checkpointOf(shop.last(id)), 'ck-summary'), [DEFAULT_SUMMARY])
})

test('a summary made ahead is cancelled on unload, and the reload starts no second in its window', async () => {
  const { id, request } = await waitingAhead()
  await host.disablePlugin()
  assert.equal(await request.ended, 'aborted')
  await host.enablePlugin()
  await shop.registered()

  await shop.steps(id, 'Go on.', 2, () => ({ calls: [bash('ok')] }))
  assert.equal(shop.summaries(id).length, 1)
  await shop.work(id, 'Go on.', isCut)
  assert.deepEqual(framed(checkpointOf(shop.last(id)), 'ck-summary'), [DEFAULT_SUMMARY])
})

test('after brief trouble with a summary made ahead, the cut still has one', async () => {
  const { id, summary } = await waitingAhead()
  const error = { error: { status: 400, message: 'Down.' } }
  model.queueSummary(id, error)
  summary.release(error)
  while (!(await shop.report(id)).includes('Down.'));

  await shop.steps(id, 'Go on.', 2, () => ({ calls: [bash('ok')] }))
  await shop.work(id, 'Go on.', isCut)
  assert.deepEqual(framed(checkpointOf(shop.last(id)), 'ck-summary'), [DEFAULT_SUMMARY])
})

test('a session that goes idle near the line starts no summary', async () => {
  const id = await shop.session()
  await shop.call(id, bash())
  const room = 0.81 * (40_000 - 4096) - size(shop.last(id))
  await host.prompt(id, 'Write it out.', { replies: [code(Math.floor(3.6 * room))] })
  assert.match(await shop.report(id), /Next: cut/)
  await shop.call(await shop.session(), bash())
  assert.deepEqual(shop.summaries(id), [])
})

test('every log with summaries, refused ones included, continues without the plugin', () => shop.assertAllSound())
