// The short form of `npm run soak`, and whether its audit notices what it is there to notice.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { DELIVERED, auditLogs } from './soak/audit.js'
import { Record } from './soak/record.js'
import { soak } from './soak/soak.js'

test('through errors, reloads and kills, every log loads and no prompt is lost or doubled', async () => {
  const { figures, problems } = await soak({ sessions: 3, kills: 6, seed: 1 })
  assert.deepEqual(problems, [])
  assert.equal(
    Object.values(figures.Kills).reduce((sum, count) => sum + count),
    6,
  )
  const work = figures['Work done']
  assert.ok(figures.Prompts[DELIVERED] > 20 && figures.Logs['subagents loaded'] > 0, JSON.stringify(figures))
  assert.ok(work['cuts with a summary'] > 0 && work['results spilled'] > 0, JSON.stringify(figures))
})

test('the audit blames the plugin for a loss unless the log shows that the host caused it', async () => {
  const inbox = data => ({
    type: 'agent/inbox/spliced',
    data: { target: 'next-turn', start: 0, inserted: [], ...data },
  })
  const [claim, drop] = [inbox({ removedCount: 1 }), inbox({ removedCount: 1, outcome: 'canceled' })]
  const [turn, reopen] = [{ type: 'turn/start', time: 0 }, { type: 'session/end-seed' }]
  const stepAt = time => ({ type: 'step/start', time })

  async function verdict(eventsFor, blocksFor = text => [text]) {
    const record = new Record()
    record.reloads.push({ from: 10, to: 20 })
    const prompt = Object.assign(record.newPrompt(), { stored: true })
    const message = { content: blocksFor(prompt.text).map(text => ({ type: 'text', text })) }
    const events = eventsFor(inbox({ inserted: [message] }), { type: 'user/message', data: message })
    await auditLogs({ options: { plugin: 'tree' }, events: async () => events }, [{ id: 'session' }], record)
    return record.problems.length > 0 ? Object.keys(record.figures.Prompts)[0] : 'no problem'
  }

  assert.equal(await verdict((queue, deliver) => [queue, turn, claim, stepAt(1), deliver]), 'no problem')
  assert.equal(await verdict((queue, deliver) => [queue, turn, claim, stepAt(1), deliver, deliver]), 'DOUBLED')
  assert.equal(await verdict(() => []), 'LOST')
  assert.equal(await verdict(queue => [queue, turn, claim, stepAt(1)]), 'LOST')
  assert.equal(await verdict(queue => [queue, turn, claim, stepAt(15)]), 'no problem')
  assert.equal(await verdict(queue => [turn, queue, reopen, drop]), 'LOST')
  assert.equal(await verdict(queue => [turn, queue, drop]), 'no problem')

  const relayed = text => ['Agent a sent a message: ', text]
  const quoted = text => [`The user once wrote: ${text}`]
  assert.equal(await verdict((queue, deliver) => [queue, turn, claim, stepAt(1), deliver], relayed), 'no problem')
  assert.equal(await verdict((queue, deliver) => [queue, turn, claim, stepAt(1), deliver, deliver], relayed), 'DOUBLED')
  assert.equal(await verdict((_, deliver) => [deliver], quoted), 'LOST')
})
