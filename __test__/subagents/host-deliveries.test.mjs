// Messages that the host's own plugins send to a child which is open for a quiet compaction.
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { LINE, assertContinuesWithoutPlugin } from '../harness/index.js'
import { assertOnCheckpoint, family, holdSummary, messagesWith, sharedHost } from './support.js'

describe("the host's own way of delivering a prompt", { skip: LINE === '0.1' && 'this host has none' }, () => {
  const shared = sharedHost({ settings: { resumeMode: 'quiet' } })

  const isOverridden = () =>
    shared.host.run(ctx =>
      Object.hasOwn(ctx.subagents[Symbol.for('cordis.original')], Symbol.for('dsh.subagent.deliverPrompt')),
    )

  for (const delivery of ['steer', 'queue']) {
    test(`a ${delivery} message waits for the compaction, and arrives once`, async () => {
      const { host } = shared
      const {
        parent,
        children: [child],
      } = await family(host, ['mate'])
      const summary = holdSummary(host, child)
      const compaction = host.command(parent, '/subagent-compact mate')
      await summary.requested
      await host.run(
        (ctx, kit, from, to, how) => {
          const deliver = Symbol.for('dsh.subagent.deliverPrompt')
          const sent = ctx.subagents[deliver](
            ctx.agents.get(from),
            to,
            kit.blocks('A word from the team.'),
            { kind: 'team-message' },
            kit.signal,
            how,
          )
          kit.state.outcome = sent.then(
            () => 'delivered',
            error => error.code,
          )
        },
        parent,
        child,
        delivery,
      )
      summary.release()

      assert.match((await compaction).text, /compacted — replaced/)
      assert.equal(await host.run((_, kit) => kit.state.outcome), 'delivered')
      await host.quiet()
      assert.equal((await messagesWith(host, child, 'A word from the team.')).length, 1)
      assertOnCheckpoint(host, child, 'Task of mate.')
    })
  }

  test("it is the host's again once the plugin is unloaded", async () => {
    const { host } = shared
    const { parent, children } = await family(host, ['mate'])
    await host.command(parent, '/subagent-compact mate')
    assert.equal(await isOverridden(), true)
    await host.disablePlugin()
    assert.equal(await isOverridden(), false)
    await assertContinuesWithoutPlugin(host, parent, ...children)
  })
})
