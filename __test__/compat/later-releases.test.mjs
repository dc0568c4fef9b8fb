// What only releases after 0.2.1 have, imitated on that host.
import assert from 'node:assert/strict'
import { after, before, describe, test } from 'node:test'
import { DEFAULT_SUMMARY, LINE, PRO, SMALL_HEADROOM, startHost } from '../harness/index.js'
import { call, problems, reads, untilDoctor, warnings } from './support.mjs'

const RULE = 'Never push to main.'
const WINDOW = 50_000
const STOCK_LINE = 0.8 * WINDOW
const UNKNOWN_FORMAT = 5
const OURS = 'plugin:context-keeper'

const sourceKinds = async (host, id) => (await host.events(id, 'user/message')).map(({ data }) => data.source.kind)
const lastTurn = (host, id) => host.model.requestsOf(id, 'turn').at(-1)
const lastResult = (host, id) => lastTurn(host, id).body.messages.findLast(({ role }) => role === 'tool').content

function selectPro(host, id) {
  return host.run(
    (ctx, kit, session, model) => ctx.agents.get(session).model.select({ ...kit.route(), model }),
    id,
    PRO,
  )
}

describe('a later release', { skip: LINE === '0.1' && 'it is imitated on DSH 0.2' }, () => {
  let host
  before(async () => {
    const config = { thresholdRatio: 0.98, summariseAhead: false }
    const layer = {
      id: 'context-keeper',
      name: import.meta.resolve('./fixtures/later-release.js'),
      inject: ['compaction'],
      config,
    }
    host = await startHost({
      plugin: false,
      window: WINDOW,
      fakeTools: ['fetch'],
      rows: [layer],
      patches: SMALL_HEADROOM,
    })
    await untilDoctor(host, await host.create(), /^No problems found/)
  })
  after(() => host.close())

  test('subagents are found in the catalog, by name too, and an external one is skipped', async () => {
    const parent = await host.create()
    const child = await host.spawn(parent, { replies: reads(4, 'fetch') })
    await host.prompt(parent, 'Compact it.', { replies: [call('compact_subagent', { session_id: 'agent-1' })] })
    const receipt = JSON.parse(lastResult(host, parent))
    assert.deepEqual([receipt.outcome, receipt.target_session_id], ['compacted', child])

    const { text } = await host.command(parent, '/subagent-compact all')
    assert.match(text, /\nrun-7: skipped \(not-resumable\) — .*external.*\[outsider\]/)
  })

  test("a switch of models does not set off the stock engine's lower line", async () => {
    const id = await host.create()
    for (let usage = { hit: 0, miss: 0 }; usage.hit + usage.miss <= STOCK_LINE; usage = lastTurn(host, id).usage) {
      await host.prompt(id, RULE, { replies: reads(1, 'fetch') })
    }
    await selectPro(host, id)
    await host.prompt(id, 'Go on.')
    assert.equal(lastTurn(host, id).body.model, PRO)
    assert.deepEqual(await host.events(id, 'compaction/start'), [])
  })

  test('a handoff starts the new session on the model that was selected since the last request', async () => {
    const id = await host.create()
    await host.prompt(id, RULE)
    await selectPro(host, id)
    const { kind, text } = await host.command(id, '/handoff')
    assert.equal(kind, 'success', text)
    await host.quiet()
    const successor = host.model.requests.at(-1)
    assert.notEqual(successor.sessionId, id)
    assert.deepEqual([successor.body.model, successor.text.includes(RULE)], [PRO, true])
    assert.deepEqual(warnings(host), [])
  })

  test('a log of an unknown format gets no message and no cut of ours, and stock compaction stays on', async () => {
    await host.run((ctx, _, version) => {
      const claim = header => ({ value: { ...header, version } })
      ctx.on(
        'agent/created',
        ({ agent }) => void Object.defineProperty(agent.session, 'header', claim(agent.session.header)),
        { prepend: true },
      )
      const query = ctx.get('sessionQuery')[Symbol.for('cordis.original')]
      const { observeSession } = query
      query.observeSession = async function (...args) {
        const observation = await observeSession.apply(this, args)
        return Object.create(observation, { header: claim(observation.header) })
      }
    }, UNKNOWN_FORMAT)
    const id = await host.create()
    await host.prompt(id, RULE, { replies: [...reads(3, 'fetch'), call('new_context', { next_goal: 'Go on.' })] })
    for (const line of ['/ctx compact', '/ctx rollover', '/ctx pin This.', '/handoff']) {
      assert.match((await host.command(id, line)).text, /format 5, which the plugin does not know/, line)
    }
    const child = await host.spawn(id, { replies: [...reads(3, 'fetch'), { text: 'Half of', finish: 'length' }] })
    assert.equal((await host.command(id, `/subagent-compact ${child}`)).kind, 'error')
    await host.quiet()
    assert.equal(host.model.requestsOf(child).length, 4)
    assert.deepEqual(await host.events(id, 'compaction/start'), [])

    await host.prompt(id, 'Read on.', { replies: reads(18, 'fetch') })
    const summaries = (await host.events(id, 'compaction/summary')).map(({ data }) => data.summary[0].text)
    assert.deepEqual(new Set(summaries), new Set([DEFAULT_SUMMARY]))
    for (const session of [id, child]) assert.ok(!(await sourceKinds(host, session)).includes(OURS))
    assert.match((await problems(host, id)).join('\n'), /format 5/)
  })
})
