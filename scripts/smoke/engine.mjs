// The real engine on a fake host, with JSON taken care of.

import assert from 'node:assert/strict'
import { loadAddon } from '../../js/addon.js'
import { FakeHost } from './fake-host.mjs'

/** @typedef {import('../../js/protocol/types.js').Requests} Requests */

export class Engine {
  host = new FakeHost()

  /**
   * @param {string} home stands for both DSH's home and the user's
   * @param {object} [config]
   */
  constructor(home, config = {}) {
    const { Keeper } = loadAddon()
    this.keeper = new Keeper(JSON.stringify({ config, dshHome: home, userHome: home }), this.host.port, console.error)
  }

  /**
   * @template {keyof Requests} Op
   * @param {Op} op
   * @param {Requests[Op][0]} request
   * @param {import('../../index.js').Cancel} [cancel]
   * @returns {Promise<{ ok?: Requests[Op][1], error?: { code: string, message: string } }>}
   */
  async call(op, request, cancel) {
    return JSON.parse(await this.keeper.call(JSON.stringify({ op, ...request }), cancel))
  }

  /**
   * A call that has to succeed.
   * @template {keyof Requests} Op
   * @param {Op} op
   * @param {Requests[Op][0]} request
   * @returns {Promise<Requests[Op][1]>}
   */
  async ask(op, request) {
    const { ok, error } = await this.call(op, request)
    assert.ifError(error)
    return /** @type {Requests[Op][1]} */ (ok)
  }
}
