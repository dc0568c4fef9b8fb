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
  await host.send(parent, child, 'Tabs or spaces?', { wait: false })
  cutOff.release()
  await host.quiet()

  assert.match(host.model.lastPrompt(parent), /Use tabs\./)
  assert.doesNotMatch(host.model.lastPrompt(child), /Go on from where the text stopped/)
  assert.equal(host.model.requestsOf(child).length, 2)
})
