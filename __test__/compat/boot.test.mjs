import assert from 'node:assert/strict'
import { test } from 'node:test'
import { LINE, assertContinuesWithoutPlugin, byLine, startHost } from '../harness/index.js'
import { TOOLS, call, problems, reads, toolsIn, untilDoctor, warnings } from './support.mjs'

const disabled = (...ids) => ids.map(id => ({ id, disabled: true }))

test("a one-shot run's first request has the tools, and the host exits when the task is done", async () => {
  await using host = await startHost({ task: 'Say that it is done.' })
  assert.deepEqual(await host.exited, { code: 0, signal: null })
  assert.deepEqual(host.model.requests.map(toolsIn), [TOOLS])
  assert.equal(host.output, 'Done.\n')
})

test('a profile with no commands, subagents, jobs, permission presets or compaction still gets cuts', async () => {
  await using host = await startHost({
    window: 40_000,
    fakeTools: ['read'],
    appendChecks: false,
    without: ['commands', 'subagents'],
    patches: disabled(
      'commands',
      'command-feedback',
      'command-goal',
      'command-compact',
      'compaction-basic',
      'tool-result-pruner',
      'permission',
      'jobs',
      'tool-jobs',
      'subagent',
      'subagent-spawn-in-process',
      'subagent-fork-in-process',
      'tool-subagent-control',
      'tool-subagent-list-agents',
      'tool-subagent',
      'tool-subagent-fork',
      'tool-workflow',
      ...byLine({ 0.1: ['tool-subagent-report', 'workflow-worker-thread', 'tool-ralph'], 0.2: ['workflow-ptc'] }),
    ),
    settings: { strategy: 'rollover', evictableTools: [] },
  })
  const id = await host.create()
  await host.prompt(id, 'Read everything, and never push.', {
    replies: [...reads(20), call('compact_subagent', { session_id: 'any' })],
  })

  assert.ok((await host.events(id, 'compaction/summary')).length > 0)
  assert.ok(host.model.requests.every(request => !request.overflowed))
  assert.match(host.model.lastPrompt(id), /never push[^]*Subagent compaction is off/)
  assert.deepEqual(warnings(host), ["This host cannot list a session's subagents. Subagent compaction is off."])
})

test('on a host that has lost methods and logs odd events', async t => {
  await using host = await startHost({ window: 50_000, fakeTools: ['read'], appendChecks: false })
  const [id, odd] = [await host.create(), await host.create()]

  await t.test(`the doctor finds the log format of DSH ${LINE}, and no problem`, async () => {
    const format = byLine({ 0.1: 0, 0.2: 4 })
    assert.match((await host.command(id, '/ctx doctor')).text, new RegExp(`^No problems found[^]*format ${format}`))
  })

  await t.test('an event with missing fields fails no turn and hides nothing after it', async () => {
    await host.prompt(odd, 'Read these.', { replies: reads(3) })
    await host.run((ctx, _, session) => {
      const { session: log } = ctx.agents.get(session)
      log.append('todo/write', { todos: [{ status: 7 }] })
      log.append('command/run', { commandId: 'odd' })
      log.append('command/done', { commandId: 'odd' })
    }, odd)
    await host.run(
      (ctx, kit, session) =>
        ctx.agents
          .get(session)
          .followup({ ...kit.userMessage('From nobody.'), source: { kind: 'unheard-of', senderSessionId: 7 } }),
      odd,
    )
    await host.quiet()
    await host.prompt(odd, 'Never push.')
    assert.match((await host.command(odd, '/ctx rollover')).text, /A new window is open/)
    await host.prompt(odd, 'Go on.')
    assert.match(host.model.lastPrompt(odd), /Never push\./)
    assert.deepEqual(warnings(host), [])
  })

  await t.test('a missing method turns off its own feature, and the doctor says so', async () => {
    await host.disablePlugin()
    await host.run(ctx => {
      const original = Symbol.for('cordis.original')
      Object.assign(ctx.subagents[original], { listChildren: undefined, followup: undefined, sendMessage: undefined })
      Object.assign(ctx.get('sessionQuery')[original], { observeSession: undefined })
      Object.assign(ctx.agents[original], { create: undefined })
    })
    await host.enablePlugin()
    await untilDoctor(host, id, /Handoff is off/)
    assert.deepEqual(
      (await problems(host, id)).map(line => /[A-Z][\w ]+ is off/.exec(line)?.[0]),
      ['Subagent compaction is off', 'Handoff is off'],
    )
    for (const line of ['/subagent-compact-all', '/handoff'])
      assert.match((await host.command(id, line)).text, /This host cannot/)
    await host.prompt(id, 'Read these.', { replies: [...reads(3), 'Read.'] })
    assert.match((await host.command(id, '/ctx compact')).text, /Compacted/)
  })

  await t.test('a method that the whole plugin needs turns off the plugin, not the host', async () => {
    await host.disablePlugin()
    await host.run(ctx => void (ctx.agents[Symbol.for('cordis.original')].list = undefined))
    await host.enablePlugin()
    await host.run(ctx => void delete ctx.agents[Symbol.for('cordis.original')].list)
    await host.prompt(id, 'Still there?')
    assert.match(warnings(host).at(-1), /context-keeper is off: .*list/)
    assert.deepEqual(toolsIn(host.model.requestsOf(id).at(-1)), [])
    await assertContinuesWithoutPlugin(host, id)
  })
})
