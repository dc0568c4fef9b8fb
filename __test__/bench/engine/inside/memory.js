/** Memory, and what loading the plugin or passing sessions through the host does to it. */
import { randomUUID } from 'node:crypto'
import { setTimeout as delay } from 'node:timers/promises'
import { stopwatch } from './stopwatch.js'

/** @import { Kit } from '../../../harness/inside/kit.js' */

/** In bytes, after collecting. `native` is resident memory outside the JavaScript heap, where the engine's state lives. */
export async function memory() {
  for (let round = 0; round < 3; round++) {
    globalThis.gc?.()
    await delay(100)
  }
  const { rss, heapUsed } = process.memoryUsage()
  return {
    rss,
    heap: heapUsed,
    native: rss - process.getBuiltinModule('node:v8').getHeapStatistics().total_physical_size,
  }
}

/** @param {any} ctx @param {Kit} kit @param {string} url The plugin's entry. */
export async function loadPlugin(ctx, kit, url) {
  const before = await memory()
  const { ms } = await stopwatch(async () => void (await ctx.root.plugin(await kit.import(url))))
  if (!ctx.tools.get('note_action')) throw new Error('the plugin registered no tools')
  const after = await memory()
  return { ms, addedBytes: after.heap + after.native - before.heap - before.native }
}

/** Opens sessions one by one, and closes each after a turn. @param {any} ctx @param {Kit} kit @param {number} count */
export async function churnSessions(ctx, kit, count) {
  for (let opened = 0; opened < count; opened++) {
    const handle = await ctx.agents.create({
      sessionId: `session-${randomUUID()}`,
      meta: { cwd: process.cwd() },
      agentOptions: kit.route(),
    })
    handle.agent.followup(kit.userMessage('Read the file.'))
    await handle.agent.whenIdle()
    await handle.dispose()
  }
}
