/** The real host, set up for measuring. */
import assert from 'node:assert/strict'
import { startHost } from '../../harness/index.js'

/** @typedef {typeof import('./inside/index.js')} Inside */

/** @param {Parameters<typeof startHost>[0]} [options] */
export async function startBenchHost(options) {
  const host = await startHost({ checks: false, nodeArgs: ['--expose-gc'], timeoutMs: 600_000, ...options })
  host.model.recording = false
  return host
}

/**
 * Calls a function of inside/ in the host's process, where the clock has no IPC or HTTP in it.
 * @template {keyof Inside} N
 * @param {import('../../harness/index.js').Host} host
 * @param {N} name
 * @param {Parameters<Inside[N]> extends [any?, any?, ...infer Rest] ? Rest : never} args
 * @returns {Promise<Awaited<ReturnType<Inside[N]>>>}
 */
export async function inside(host, name, ...args) {
  const url = import.meta.resolve('./inside/index.js')
  const value = await host.run(
    async (ctx, kit, call) => (await kit.import(call.url))[call.name](ctx, kit, ...call.args),
    { url, name, args },
  )
  // The plugin fails soft, and failing is fast.
  assert.deepEqual(
    host.pluginLogs.filter(line => line.level === 'warn' || line.level === 'error'),
    [],
  )
  return value
}
