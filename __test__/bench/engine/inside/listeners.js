/** Times the plugin's event listeners, which is all the work that it adds to a step. */
import { ROW } from '../../../harness/locations.js'

/**
 * @import { Kit } from '../../../harness/inside/kit.js'
 * @typedef {{ event: string, ms: number }} ListenerCall
 */

/** Wraps each listener in Cordis's table. Time spent in the listeners behind it, through `next`, is not counted. @param {any} ctx @param {Kit} kit */
export function timeListeners(ctx, kit) {
  /** @type {ListenerCall[]} */
  const calls = (kit.state.listenerCalls = [])
  for (const [event, hooks] of Object.entries(ctx.events['_hooks'])) {
    for (const hook of hooks) {
      if (hook.ctx.fiber.entry?.options.id !== ROW) continue
      const listener = hook.callback
      hook.callback = function (/** @type {any[]} */ ...args) {
        const call = { event, ms: 0 }
        calls.push(call)
        const next = args.at(-1)
        if (typeof next === 'function') args[args.length - 1] = () => clocked(next, ms => (call.ms -= ms))
        return clocked(
          () => listener.apply(this, args),
          ms => (call.ms += ms),
        )
      }
    }
  }
}

/** @param {unknown} _ @param {Kit} kit @returns {ListenerCall[]} */
export function takeListenerCalls(_, kit) {
  return kit.state.listenerCalls.splice(0)
}

/** Leaves a synchronous result synchronous. @param {() => unknown} work @param {(ms: number) => void} record */
function clocked(work, record) {
  const start = performance.now()
  const done = () => record(performance.now() - start)
  const result = work()
  if (result instanceof Promise) return result.finally(done)
  done()
  return result
}
