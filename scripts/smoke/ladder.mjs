// A planned cut, and its cancellation: the paths that need the engine's threads, timers and calls into JavaScript.

import assert from 'node:assert/strict'
import { loadAddon } from '../../js/addon.js'
import { SESSION, SUMMARY } from './fake-host.mjs'

const TASK = 'Port the parser to Rust, 不要改动测试.'
const STEP = { session: SESSION, incoming: [] }

/** @type {import('./main.mjs').Checks} */
export const ladderChecks = {
  async 'a step in a full window is cut, after a failed summary is retried on a timer'(start) {
    const engine = start()
    const replies = ['']
    engine.host.operations.complete = () => ({ text: replies.shift() ?? SUMMARY, finish: 'stop', usage: null })
    engine.host.fillWindow(TASK)
    await engine.ask('beforeStep', STEP)

    const checkpoint = engine.host.entries.at(-1)
    assert.ok(checkpoint?.kind === 'message' && checkpoint.author === 'checkpoint', 'no cut was made')
    assert.ok(checkpoint.text.includes(TASK) && checkpoint.text.includes(SUMMARY), checkpoint.text)
    assert.equal((await engine.ask('windows', { session: SESSION })).length, 2)
  },

  async 'a cancelled wait for a summary cuts nothing, and tells the host to stop'(start) {
    const engine = start()
    const cancel = new (loadAddon().Cancel)()
    const waiting = engine.host.stall('complete')
    engine.host.fillWindow(TASK)
    const step = engine.call('beforeStep', STEP, cancel)
    await waiting
    cancel.cancel()
    assert.equal((await step).error?.code, 'cancelled')

    // The port is called in order, so the abort has arrived once a later request is answered.
    assert.equal((await engine.ask('windows', { session: SESSION })).length, 1)
    const idOf = (/** @type {string} */ op) => engine.host.requests.find(request => request.op === op)?.id
    assert.equal(idOf('abort'), idOf('complete'))
  },

  async 'closing ends a wait that the host never answers'(start) {
    const engine = start()
    const waiting = engine.host.stall('read')
    const step = engine.call('beforeStep', STEP)
    await waiting
    engine.keeper.close()
    assert.equal((await step).error?.code, 'cancelled')
  },
}
