import assert from 'node:assert/strict'
import { after, before, describe, test } from 'node:test'
import { DEFAULT_SUMMARY, assertContinuesWithoutPlugin, startHost } from '../harness/index.js'
import { withPool } from '../subagents/fixtures/with-pool.js'
import { Format4Log } from './fixtures/format-4.js'
import { breaches } from './reload-rules.mjs'
import { LONG_OUTPUT, call, problems, reads, warnings } from './support.mjs'

const RULE = 'Never push to main.'
const OURS = 'plugin:context-keeper'

function startNewerHost(release, config) {
  const { rows, patches } = withPool(release)
  const layer = { id: 'context-keeper', name: import.meta.resolve('./fixtures/newer-host.js'), config }
  return startHost({
    plugin: false,
    window: 50_000,
    fakeTools: ['bash', 'read', 'fetch'],
    rows: [...rows, layer],
    patches,
  })
}

const sourceKinds = async (host, id) => (await host.events(id, 'user/message')).map(({ data }) => data.source.kind)
const lastResult = (host, id) =>
  host.model
    .requestsOf(id, 'turn')
    .at(-1)
    .body.messages.findLast(({ role }) => role === 'tool').content

for (const release of ['rc.1', 'rc.2']) {
  describe(`behind the APIs of DSH 0.2.2-${release}`, () => {
    let host
    before(async () => {
      // At these prices an eviction always pays.
      host = await startNewerHost(release, {
        settings: { summariseAhead: false, prices: { hit: 1, miss: 1, output: 10_000 } },
      })
    })
    after(() => host.close())

    test('the doctor finds a format-4 log and no problem', async () => {
      assert.match((await host.command(await host.create(), '/ctx doctor')).text, /^No problems found[^]*format 4/)
    })

    test('a long result is spilled, and can be read back', async () => {
      const id = await host.create()
      await host.prompt(id, 'Build.', { replies: [call('bash', { command: 'make' }, LONG_OUTPUT)] })
      const preview = lastResult(host, id)
      assert.ok(!preview.includes('line 450 '))
      const [path] = /[^\s"]+tiered-archive[^\s"]+\.txt/.exec(preview)
      const [sha256] = /(?<=sha256\W+)[0-9a-f]{16}/.exec(preview)
      await host.prompt(id, 'Look closer.', { replies: [call('tiered_restore', { path, sha256, query: 'line 450 ' })] })
      assert.match(lastResult(host, id), /line 450 of the build log/)
    })

    test('old reads are evicted inside a turn', async () => {
      const id = await host.create()
      for (let turn = 0; turn < 6; turn++)
        await host.prompt(id, `Read part ${turn}.`, { replies: reads(18).slice(3 * turn, 3 * turn + 3) })
      const replaced = (await host.events(id, 'tool/result')).filter(({ surfaceOp }) => surfaceOp !== 'append')
      assert.ok(replaced.length > 0)
      assert.match(JSON.stringify(replaced[0].data), /log:\d+/)
    })

    test("a full window is cut after the system prompt, with the user's words, pins and notes, from a cached prefix", async () => {
      const id = await host.create()
      await host.command(id, '/ctx pin Tabs, not spaces.')
      const note = call('note_action', { action: 'create', title: 'Port', content: 'It is 8123.' })
      await host.prompt(id, RULE, {
        replies: [note, ...reads(20, 'fetch'), call('lookup_raw_history', { query: 'push to main' })],
      })

      const [first, last] = [0, -1].map(at => host.model.requestsOf(id, 'turn').at(at))
      assert.deepEqual(last.body.messages[0], first.body.messages[0])
      for (const carried of [RULE, 'Tabs, not spaces.', 'It is 8123.', DEFAULT_SUMMARY])
        assert.ok(last.body.messages[1].content.includes(carried), carried)
      assert.ok(lastResult(host, id).includes(RULE))
      const [{ usage }, ...more] = host.model.requestsOf(id, 'summary')
      assert.deepEqual(more, [])
      assert.ok(usage.hit > 10 * usage.miss, JSON.stringify(usage))
      assert.ok((await sourceKinds(host, id)).includes(OURS))
    })

    test('/ctx compact, /ctx rollover, the stock /compact and new_context each open a window with the task', async () => {
      const id = await host.create()
      await host.prompt(id, RULE)
      for (const line of ['/ctx compact', '/ctx rollover', '/compact']) {
        await host.prompt(id, 'Read on.', { replies: reads(3) })
        assert.equal((await host.command(id, line)).kind, 'success', line)
      }
      await host.prompt(id, 'Read on.', {
        replies: [...reads(3), call('new_context', { next_goal: 'Write the tests.' })],
      })
      const checkpoints = (await host.events(id, 'compaction/summary')).map(({ data }) => data.summary[0].text)
      assert.deepEqual(
        checkpoints.map(text => text.includes(RULE)),
        [true, true, true, true],
      )
      assert.match(host.model.lastPrompt(id), /Write the tests\./)
    })

    test("a prompt that the provider refuses is cut and sent again, with the session's running jobs", async () => {
      const id = await host.create()
      await host.run((ctx, _, session) => {
        const { promise: done, resolve } = Promise.withResolvers()
        const run = () => ({ done, cancel: () => resolve({ status: 'killed' }) })
        ctx.get('jobs').start({ kind: 'bash', label: 'serve the docs', owner: ctx.agents.get(session), run })
      }, id)
      const refusal = { error: { status: 400, message: "This model's maximum context length is 20000 tokens." } }
      await host.prompt(id, RULE, { replies: [...reads(6, 'fetch'), refusal] })
      assert.equal((await host.events(id, 'turn/end'))[0].data.reason.kind, 'completed')
      for (const carried of [RULE, DEFAULT_SUMMARY, 'serve the docs'])
        assert.ok(host.model.lastPrompt(id).includes(carried), carried)
    })

    test("a switch of models does not set off the stock engine's lower line", async () => {
      const id = await host.create()
      await host.prompt(id, RULE, { replies: reads(9) })
      await host.run((ctx, _, session) => {
        ctx.agents
          .get(session)
          .ctx.on('agent/request', async (__, next) => ({ ...(await next()), model: 'deepseek-v4-pro' }))
      }, id)
      await host.prompt(id, 'Go on.')
      assert.equal(host.model.requestsOf(id).at(-1).body.model, 'deepseek-v4-pro')
      assert.deepEqual(await host.events(id, 'compaction/start'), [])
    })

    test("a settled subagent is woken for its cut, and keeps its parent's words", async () => {
      const parent = await host.create()
      await host.prompt(parent, 'Delegate.')
      const child = await host.spawn(parent, { label: 'reader', prompt: 'Read the sources.', replies: reads(4) })
      await host.send(parent, child, RULE)
      assert.equal((await host.command(parent, '/subagent-compact reader')).kind, 'success')
      await host.quiet()
      const [{ data }] = await host.events(child, 'compaction/summary')
      assert.match(data.summary[0].text, /Read the sources\.[^]*Never push to main\./)
      await host.prompt(parent, 'What was it told?', {
        replies: [call('lookup_raw_history', { session_id: child, query: 'push to main' })],
      })
      assert.ok(lastResult(host, parent).includes(RULE))
    })

    test('a subagent that hits its output limit is continued once', async () => {
      const parent = await host.create()
      await host.prompt(parent, 'Delegate.')
      const child = await host.spawn(parent, {
        replies: [{ text: 'The first half,', finish: 'length' }, 'and the second.'],
      })
      assert.equal(host.model.requestsOf(child).length, 2)
      for (const part of ['The first half,', 'and the second.'])
        assert.ok(host.model.lastPrompt(parent).includes(part), part)
    })

    test('a handoff starts a new session on the document', async () => {
      const id = await host.create()
      await host.prompt(id, RULE)
      const { kind, text } = await host.command(id, '/handoff Finish the parser.')
      assert.equal(kind, 'success', text)
      await host.quiet()
      const successor = host.model.requests.at(-1)
      assert.notEqual(successor.sessionId, id)
      for (const carried of [RULE, 'Finish the parser.']) assert.ok(successor.text.includes(carried), carried)
    })

    test('every log that was written keeps the reload rules, and opens without the plugin', async () => {
      assert.deepEqual(warnings(host), [])
      const ids = [...new Set(host.model.requests.map(({ sessionId }) => sessionId))]
      for (const id of ids) assert.deepEqual(breaches(new Format4Log(await host.events(id)).all()), [], id)
      Object.assign(host.options, { rows: [], patches: [], window: 1_000_000 })
      await assertContinuesWithoutPlugin(host, ...ids)
    })
  })
}

test('a log of an unknown format gets no message and no cut of ours, and stock compaction stays on', async () => {
  await using host = await startNewerHost('rc.2', { format: 5 })
  const id = await host.create()
  await host.prompt(id, RULE, { replies: [...reads(3), call('new_context', { next_goal: 'Go on.' })] })
  for (const line of ['/ctx compact', '/ctx rollover', '/ctx pin This.', '/handoff']) {
    assert.match((await host.command(id, line)).text, /format 5, which the plugin does not know/, line)
  }
  const child = await host.spawn(id, { replies: [...reads(3), { text: 'Half of', finish: 'length' }] })
  assert.equal((await host.command(id, `/subagent-compact ${child}`)).kind, 'error')
  await host.quiet()
  assert.equal(host.model.requestsOf(child).length, 4)
  assert.deepEqual(await host.events(id, 'compaction/start'), [])

  await host.prompt(id, 'Read on.', { replies: reads(6, 'fetch') })
  const summaries = (await host.events(id, 'compaction/summary')).map(({ data }) => data.summary[0].text)
  assert.deepEqual(new Set(summaries), new Set([DEFAULT_SUMMARY]))
  for (const session of [id, child]) assert.ok(!(await sourceKinds(host, session)).includes(OURS))
  assert.match((await problems(host, id)).join('\n'), /format 5/)
})
