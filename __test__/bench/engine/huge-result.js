/** Tool results of 16 and 64 MB, as many lines and as one. */
import assert from 'node:assert/strict'
import { inside, startBenchHost } from './bench-host.js'

const SHAPES = { 'in lines': '\n', 'as one line': ' ' }

/** @param {number} megabytes @param {string} separator @returns {Promise<{ ms: number, longestBlockMs: number, addedBytes: number }>} */
async function measure(megabytes, separator) {
  await using host = await startBenchHost()
  host.model.recording = true
  await inside(host, 'registerHugeTool', megabytes * 1e6, separator)
  const session = await host.create()
  await host.prompt(session, 'Print it all.', { replies: [{ calls: [{ name: 'huge' }] }] })
  assert.match(host.model.lastPrompt(session), /tiered_restore/, 'the result was not spilled by the plugin')
  return await host.run((_, kit) => kit.state.huge)
}

/** @returns {Promise<import('./figure.js').Figure[]>} */
export async function hugeResult() {
  const figures = []
  for (const [shape, separator] of Object.entries(SHAPES)) {
    for (const megabytes of [16, 64]) {
      const { ms, longestBlockMs, addedBytes } = await measure(megabytes, separator)
      figures.push(
        { label: `${megabytes} MB ${shape}`, value: ms, unit: 'ms' },
        { label: '  peak memory added', value: addedBytes / 1e6, unit: 'MB' },
        {
          label: '  longest JavaScript block, per 10 MB',
          value: (longestBlockMs * 10) / megabytes,
          unit: 'ms',
          limit: 50,
        },
      )
    }
  }
  return figures
}
