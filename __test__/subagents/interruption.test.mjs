import assert from 'node:assert/strict'
import { test } from 'node:test'
import { assertContinuesWithoutPlugin } from '../harness/index.js'
import {
  OLD_OUTPUT,
  SEND_METHOD,
  assertOnCheckpoint,
  cutsOf,
  family,
  holdSummary,
  messagesWith,
  sharedHost,
  startCommand,
  watchForMessage,
  working,
} from './support.js'

const shared = sharedHost()
/** Every session of this file, for the last test. */
const sessions = []

/** A batch in which one child is through and two are in mid-summary. */
async function midSummary(host) {
  const { parent, children } = await family(host, ['done', 'first', 'second'])
  const [done, ...open] = children
  const summaries = open.map(child => holdSummary(host, child))
  const command = await startCommand(host, parent, '/subagent-compact all')
  const requests = await Promise.all(summaries.map(summary => summary.requested))
  await host.until(
    async (ctx, kit, id) => !ctx.agents.get(id) && (await kit.log(id)).events.at(-1).type === 'compaction/end',
    done,
  )
  sessions.push(parent, ...children)
  return { parent, done, open, requests, command }
}

/** One child takes a message with its history whole, and the other can be compacted. */
async function assertNothingHeld(host, { parent, done, open: [messaged, compacted], requests }) {
  assert.deepEqual(await Promise.all(requests.map(({ ended }) => ended)), ['aborted', 'aborted'])
  assert.deepEqual([await cutsOf(host, done), await cutsOf(host, messaged), await cutsOf(host, compacted)], [1, 0, 0])
  const { kind, text } = await host.command(parent, `/subagent-compact ${compacted}`)
  assert.equal(kind, 'success', text)
  for (const child of [messaged, compacted]) await host.send(parent, child, 'Go on.')
  assert.ok(host.model.lastPrompt(messaged).includes(OLD_OUTPUT))
  assertOnCheckpoint(host, compacted, 'Task of second.')
}

/** The host writes its logs late, and it is the parent's that lists the children. */
async function flush(host, ...ids) {
  for (const id of ids) await host.run((ctx, _, loaded) => ctx.sessions.flush(ctx.agents.get(loaded).session), id)
}

/** The plugin registers its commands a moment after it loads. */
function commandsReady(host, parent) {
  return host.until(
    async (ctx, kit, id) => ctx.commands.list(await kit.agent(id)).some(({ name }) => name === 'subagent-compact'),
    parent,
  )
}

test('cancelling in mid-summary aborts the requests, and a compaction straight after it succeeds', async () => {
  const { host } = shared
  const batch = await midSummary(host)
  await batch.command.cancel()
  await assertNothingHeld(host, batch)
})

test("stopping the parent's turn cancels its compact_subagent call", async () => {
  const { host } = shared
  const {
    parent,
    children: [child],
  } = await family(host, ['worker'])
  const summary = holdSummary(host, child)
  await host.prompt(parent, 'Compact it.', {
    replies: [{ calls: [{ name: 'compact_subagent', arguments: { session_id: child } }] }],
    wait: false,
  })
  const request = await summary.requested
  await host.run((ctx, _, id) => ctx.agents.get(id).cancel({ kind: 'user' }), parent)
  await host.quiet()
  assert.deepEqual([await request.ended, await cutsOf(host, child)], ['aborted', 0])
  sessions.push(parent, child)
})

test('unloading in mid-summary closes each child, delivers the message that waited, and leaves the service as it was', async () => {
  const { host } = shared
  const batch = await midSummary(host)
  const arrived = await watchForMessage(host)
  const sending = host.send(batch.parent, batch.open[0], 'A note meanwhile.', { wait: false })
  await arrived()
  await host.disablePlugin()
  await sending
  await host.quiet()

  assert.equal((await messagesWith(host, batch.open[0], 'A note meanwhile.')).length, 1)
  for (const child of batch.open)
    assert.ok((await host.events(child, 'compaction/end'))[0].data.error, 'the bracket was left open')
  assert.equal(
    await host.run(
      (ctx, _, method) => Object.hasOwn(ctx.subagents[Symbol.for('cordis.original')], method),
      SEND_METHOD,
    ),
    false,
  )
  await host.enablePlugin()
  await commandsReady(host, batch.parent)
  await assertNothingHeld(host, batch)
})

for (const [signal, exit] of [
  ['SIGTERM', { code: 0, signal: null }],
  ['SIGKILL', { code: null, signal: 'SIGKILL' }],
]) {
  test(`${signal} in mid-summary ends the host, and leaves every log loadable and no lock held`, async () => {
    const { host } = shared
    const batch = await midSummary(host)
    await flush(host, batch.parent, ...batch.open)
    assert.deepEqual(await host.stop(signal), exit)
    await host.start()
    for (const child of batch.open) assert.equal((await host.events(child, 'compaction/start')).length, 1)
    await commandsReady(host, batch.parent)
    await assertNothingHeld(host, batch)
  })
}

test('a child that a crash left with an unread message is skipped, and keeps the message', async () => {
  const { host } = shared
  const parent = await host.create()
  await host.prompt(parent, 'Delegate it.')
  const { child } = await working(host, parent)
  await host.send(parent, child, 'An unread note.', { wait: false })
  await flush(host, parent, child)
  await host.stop('SIGKILL')
  await host.start()
  await commandsReady(host, parent)

  assert.match(
    (await host.command(parent, '/subagent-compact all')).text,
    /skipped \(busy\) — It has a message that it has not read/,
  )
  await host.send(parent, child, 'Go on.')
  assert.equal((await messagesWith(host, child, 'An unread note.')).length, 1)
  assert.equal((await host.command(parent, '/subagent-compact all')).kind, 'success')
  sessions.push(parent, child)
})

test('every one of those sessions goes on with the plugin removed', async () => {
  assert.notEqual(sessions.length, 0)
  await assertContinuesWithoutPlugin(shared.host, ...sessions)
})
