/** Timed operations on sessions. */
import { stopwatch } from './stopwatch.js'

/** @import { Kit } from '../../../harness/inside/kit.js' */

/** @param {any} ctx @param {Kit} kit @param {string} sessionId @param {string} line */
export async function timeCommand(ctx, kit, sessionId, line) {
  const agent = await kit.agent(sessionId)
  const { value, ms, longestBlockMs } = await stopwatch(() => ctx.commands.execute(agent, line, [], kit.signal))
  if (value?.result.kind !== 'success') throw new Error(`${line} failed: ${value?.result.text}`)
  return { text: String(value.result.text), ms, longestBlockMs }
}

/** The fewest host calls that compact every settled child. @param {any} ctx @param {Kit} kit @param {string} parentId */
export async function compactDirectly(ctx, kit, parentId) {
  /** @param {{ id: string }} child */
  async function compact({ id }) {
    const handle = await ctx.agents.resume({ resumeSessionId: id })
    try {
      return await ctx.get('compaction').compactNow(handle.agent, kit.signal)
    } finally {
      await handle.dispose()
    }
  }
  const { value, ms } = await stopwatch(async () =>
    Promise.all((await ctx.subagents.listChildren(parentId)).map(compact)),
  )
  return { compacted: value.filter(Boolean).length, ms }
}
