import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { assertContinuesWithoutPlugin, hold } from '../harness/index.js'
import { withPool } from './fixtures/with-pool.js'
import {
  assertOnCheckpoint, callTool, cutsOf, family, holdSummary, messagesWith, reaches, sharedHost, startCommand, watchForMessage, withRequests, work, working,
} from './support.js'

const WAKE = '[context-keeper:wake]'

const setPool = (host, changes) => host.run((ctx, _, values) => void Object.assign(ctx.subagents.pool, values), changes)

function promptFromBrowser(host, child, text) {
  return host.run((ctx, kit, childSessionId, body) => ctx.subagents.prompt({ childSessionId, content: kit.blocks(body) }, kit.signal), child, text)
}

/** A settled child, and eight working siblings that fill the pool. */
async function crowded(host) {
  const { parent, children: [target] } = await family(host, ['target'])
  const siblings = []
  while (siblings.length < 8) siblings.push(await working(host, parent, { done: [] }))
  const finish = () => {
    for (const { step } of siblings) step.release()
    return host.quiet()
  }
  return { parent, target, finish }
}

for (const release of ['rc.1', 'rc.2']) {
  describe(`with the subagent API of 0.2.2-${release}`, () => {
    const shared = sharedHost({ profile: 'web', ...withPool(release) })

    test('16 settled children pass through eight slots, each with one summary and one wake', async () => {
      const { host } = shared
      const labels = Array.from({ length: 16 }, (_, index) => `worker ${index}`)
      const { parent, children } = await family(host, labels)
      await setPool(host, { peak: 0, refusals: 0 })
      const summaries = children.map((child) => holdSummary(host, child))
      const { text, requests } = await withRequests(host, async () => {
        const compacting = host.command(parent, '/subagent-compact all')
        await host.until((ctx) => ctx.subagents.pool.refusals >= 8)
        for (const summary of summaries) summary.release()
        return compacting
      })

      const lines = text.split('\n')
      assert.match(lines.pop(), /^Summary \(completed\) — total 16: compacted 16 \(16 after resume\)/)
      assert.deepEqual(lines.map((line) => line.split(':')[0]), children)
      assert.equal(await host.run((ctx) => ctx.subagents.pool.peak), 8)
      for (const [index, child] of children.entries()) {
        assert.deepEqual(requests.filter((request) => request.endsWith(child)), [`summary ${child}`, `turn ${child}`])
        assert.equal((await messagesWith(host, child, WAKE)).length, 1)
        assertOnCheckpoint(host, child, `Task of ${labels[index]}.`)
      }
    })

    test('a target that someone else restores while it waits gets the live path and no wake', async () => {
      const { host } = shared
      const { parent, target, finish } = await crowded(host)
      const compacting = host.command(parent, '/subagent-compact target')
      await reaches(host, parent, target, 'waiting-capacity')
      const step = hold()
      host.model.queue(target, step)
      await host.run(async (ctx, kit, from, to) => {
        ctx.subagents.pool.slots = 9
        await ctx.subagents.sendMessage(ctx.agents.get(from), to, kit.blocks('Real work.'), { signal: kit.signal })
        ctx.subagents.pool.slots = 8
      }, parent, target)
      await step.requested
      await reaches(host, parent, target, 'waiting-step', null)
      step.release()

      const { text } = await compacting
      assert.ok(text.startsWith(`${target}: compacted — `), text)
      await finish()
      assert.deepEqual([await messagesWith(host, target, WAKE), (await messagesWith(host, target, 'Real work.')).length], [[], 1])
    })

    test('a full pool ends in capacity-timeout, with no wake sent and no request made', async () => {
      const { host } = shared
      await host.configure({ resumeCapacityTimeoutMs: 100 })
      const { parent, target, finish } = await crowded(host)
      const [log, sent] = [await host.events(target), host.model.requests.length]
      const { kind, text } = await host.command(parent, '/subagent-compact target')
      assert.equal(kind, 'error')
      assert.match(text, /failed \(capacity-timeout\) — .*100 ms.*all 8 places are taken/)
      assert.deepEqual([await host.events(target), host.model.requests.length], [log, sent])
      await finish()
      assert.deepEqual(await messagesWith(host, target, WAKE), [])
      await host.configure({})
    })

    if (release === 'rc.2') inDepth(shared)
  })
}

/** What does not depend on how the catalog is read. */
function inDepth(shared) {
  test('a restoration from the browser that is still queued in the host wins, and no wake follows it', async () => {
    const { host } = shared
    const { parent, children: [child] } = await family(host, ['target'])
    await host.run((ctx, kit) => void (ctx.subagents.pool.pause = new Promise((resolve) => (kit.state.resume = resolve))))
    const step = hold()
    host.model.queue(child, step)
    const sending = promptFromBrowser(host, child, 'Real work.')
    await host.until((ctx) => ctx.subagents.pool.pending === 1)
    const compacting = host.command(parent, '/subagent-compact target')
    await reaches(host, parent, child, 'compacting')
    await host.run((_, kit) => kit.state.resume())
    await Promise.all([sending, step.requested])
    await reaches(host, parent, child, 'waiting-step', null)
    step.release()

    assert.equal((await compacting).kind, 'success')
    await host.quiet()
    assert.deepEqual([await messagesWith(host, child, WAKE), await messagesWith(host, child, 'Real work.')], [[], ['Real work.']])
  })

  test('a place that comes free with no event is found by the probe', async () => {
    const { host } = shared
    const { parent, children: [child] } = await family(host, ['target'])
    await setPool(host, { slots: 0 })
    const compacting = host.command(parent, '/subagent-compact target')
    await reaches(host, parent, child, 'waiting-capacity')
    await setPool(host, { slots: 8 })
    assert.equal((await compacting).kind, 'success')
    await host.quiet()
  })

  test('cancelling or unloading ends the wait, and no wake follows when a place comes free', async () => {
    const { host } = shared
    const { parent, children: [child] } = await family(host, ['target'])
    for (const stop of [(command) => command.cancel(), () => host.disablePlugin()]) {
      await setPool(host, { slots: 0 })
      const command = await startCommand(host, parent, '/subagent-compact target')
      await reaches(host, parent, child, 'waiting-capacity')
      await stop(command)
      await host.run((_, kit) => kit.state.command.ended.then(() => {}))
      await setPool(host, { slots: 8 })
      await host.spawn(parent)
      assert.deepEqual([await messagesWith(host, child, WAKE), await cutsOf(host, child)], [[], 0])
    }
    await host.enablePlugin()
  })

  test('cancelling in mid-summary lets the woken child answer and give its place back', async () => {
    const { host } = shared
    const { parent, children: [child] } = await family(host, ['target'])
    await setPool(host, { slots: 1 })
    const summary = holdSummary(host, child)
    const command = await startCommand(host, parent, '/subagent-compact target')
    const request = await summary.requested
    await command.cancel()
    await host.quiet()
    assert.deepEqual([await request.ended, await cutsOf(host, child), (await messagesWith(host, child, WAKE)).length], ['aborted', 0, 1])
    assert.equal((await host.command(parent, '/subagent-compact target')).kind, 'success')
    await host.quiet()
    await setPool(host, { slots: 8 })
  })

  test('a failed summary is not taken for a full pool, and its receipt says that the wake went out', async () => {
    const { host } = shared
    const { parent, children: [child] } = await family(host, ['target'])
    host.model.respond = ({ kind }) => (kind === 'summary' ? { error: { status: 429, message: 'Slow down.' } } : undefined)
    const { text } = await host.command(parent, '/subagent-compact target')
    host.model.respond = () => undefined
    assert.match(text, /failed \(summary\) — .*The wake message was delivered/)
    await host.quiet()
    assert.equal((await messagesWith(host, child, WAKE)).length, 1)
  })

  test('a short child is not woken, an external one is skipped, and a name is accepted as an id', async () => {
    const { host } = shared
    const { parent, children: [child] } = await family(host, ['target'])
    const short = await host.spawn(parent)
    await setPool(host, { external: { [parent]: [{ id: 'run-7', createdAt: 9, mode: 'external', name: 'outsider' }] } })
    assert.equal(JSON.parse(await callTool(host, parent, 'compact_subagent', { session_id: 'agent-1' })).target_session_id, child)

    const { text, requests } = await withRequests(host, () => host.command(parent, '/subagent-compact all'))
    assert.match(text, new RegExp(`${short}: nothing-to-compact.*\\nrun-7: skipped \\(not-resumable\\) — .*external.*\\[outsider\\]`))
    assert.deepEqual(requests, [])
  })

  test("a message sent during a woken child's summary is delivered once, and the next checkpoint keeps it and not the wake", async () => {
    const { host } = shared
    const { parent, children: [child] } = await family(host, ['target'])
    const summary = holdSummary(host, child)
    const compacting = host.command(parent, '/subagent-compact target')
    await summary.requested
    await host.send(parent, child, 'Check the tabs.', { replies: ['OK', ...work()], wait: false })
    summary.release()
    assert.equal((await compacting).kind, 'success')
    await host.quiet()
    assert.equal((await messagesWith(host, child, 'Check the tabs.')).length, 1)

    assert.equal((await host.command(parent, '/subagent-compact target')).kind, 'success')
    await host.quiet()
    const [{ text: checkpoint }] = (await host.events(child, 'compaction/summary'))[1].data.summary
    assert.deepEqual([checkpoint.includes('Check the tabs.'), checkpoint.includes(WAKE)], [true, false])
  })

  test("resumeMode quiet needs no place in the pool, and holds the browser's message", async () => {
    const { host } = shared
    await host.configure({ resumeMode: 'quiet' })
    const { parent, children: [child] } = await family(host, ['target'])
    await setPool(host, { slots: 0 })
    const summary = holdSummary(host, child)
    const compacting = host.command(parent, '/subagent-compact target')
    await summary.requested
    await setPool(host, { slots: 8 })
    const arrived = await watchForMessage(host, 'prompt')
    const sending = promptFromBrowser(host, child, 'Real work.')
    await arrived()
    summary.release()
    assert.equal((await compacting).kind, 'success')
    await sending
    await host.quiet()
    assert.deepEqual([await messagesWith(host, child, WAKE), await messagesWith(host, child, 'Real work.')], [[], ['Real work.']])
  })

  test('the timeout does not limit a summary, and the woken child goes on without the plugin', async () => {
    const { host } = shared
    await host.configure({ resumeCapacityTimeoutMs: 100 })
    const { parent, children: [child] } = await family(host, ['slow'])
    host.model.queueSummary(child, { text: 'All is well.', delayMs: 300 })
    assert.equal((await host.command(parent, '/subagent-compact slow')).kind, 'success')
    await host.quiet()
    await assertContinuesWithoutPlugin(host, parent, child)
    assertOnCheckpoint(host, child, 'Task of slow.')
  })
}
