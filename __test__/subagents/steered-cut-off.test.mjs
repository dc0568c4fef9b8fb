import assert from 'node:assert/strict'
import { test } from 'node:test'
import { hold } from '../harness/index.js'
import { sharedHost } from './support.js'

const shared = sharedHost({})

test('a steer that is answered after a cut-off in the same turn keeps its answer', async () => {
  const { host } = shared
  const parent = await host.create()
  const cutOff = hold({ text: 'The first half of the rep', finish: 'length' })
  const child = await host.spawn(parent, {
    replies: [cutOff, 'Use tabs.', 'A reply that nobody asked for.'],
    wait: false,
  })
  await cutOff.requested
  // On 0.1 a parent's message waits for the next turn, so the child is steered directly.
  await host.run((ctx, kit, id) => void ctx.agents.get(id).steer(kit.userMessage('Tabs or spaces?')), child)
  cutOff.release()
  await host.quiet()

  assert.match(host.model.lastPrompt(parent), /Use tabs\./)
  assert.doesNotMatch(host.model.lastPrompt(child), /Go on from where the text stopped/)
  assert.equal(host.model.requestsOf(child).length, 2)
})
