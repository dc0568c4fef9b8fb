/** Checks that many tests share. */
import assert from 'node:assert/strict'

/**
 * Restarts the host with the plugin removed, and asserts that each session takes one more complete turn.
 * A subagent is reached through its parent. The host is left running without the plugin.
 * @param {import('./host.js').Host} host
 * @param {...string} sessionIds
 */
export async function assertContinuesWithoutPlugin(host, ...sessionIds) {
  await host.restart({ plugin: false })
  for (const id of sessionIds) {
    const header = await host.run(async (_, kit, session) => (await kit.log(session)).header, id)
    const turnsBefore = (await host.events(id, 'turn/end')).length
    const text = `Carry on without the plugin, ${id}.`
    if (header.origin === 'subagent') await host.send(header.parentSession, id, text)
    else await host.prompt(id, text)

    const turns = await host.events(id, 'turn/end')
    assert.ok(turns.length > turnsBefore, `${id} took no turn`)
    assert.deepEqual(turns.at(-1)?.data.reason, { kind: 'completed' })
    assert.ok(host.model.lastPrompt(id).includes(text), `the model never saw the message to ${id}`)
  }
}
