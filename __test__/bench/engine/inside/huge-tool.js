/** A tool with an enormous result, and what the plugin's handling of that result costs. */
import { SyntheticText } from '../../../harness/synthetic-text.js'
import { stopwatch } from './stopwatch.js'

/**
 * Registers `huge`. After a call, `kit.state.huge` holds the figures for the `tools/post-execute` chain.
 * @param {any} ctx @param {import('../../../harness/inside/kit.js').Kit} kit @param {number} bytes @param {string} separator Between lines.
 */
export function registerHugeTool(ctx, kit, bytes, separator) {
  const output = Buffer.alloc(bytes, new SyntheticText(1).code(5000).join(separator)).toString()
  ctx.tools.register({
    name: 'huge',
    description: 'Prints a great deal.',
    parameters: { type: 'object', properties: {} },
    output: { schema: { type: 'boolean' }, render: () => kit.blocks(output) },
    execute: async () => true,
  })
  /** @param {unknown} _execution @param {unknown} _result @param {() => unknown} next */
  async function measure(_execution, _result, next) {
    globalThis.gc?.()
    const before = process.memoryUsage.rss()
    const { value, ms, longestBlockMs } = await stopwatch(next)
    kit.state.huge = { ms, longestBlockMs, addedBytes: process.resourceUsage().maxRSS * 1024 - before }
    return value
  }
  ctx.on('tools/post-execute', measure, { prepend: true })
}
