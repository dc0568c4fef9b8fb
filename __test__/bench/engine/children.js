/** 64 settled subagents compacted by one command, against the same host calls made straight from JavaScript. */
import assert from 'node:assert/strict'
import { DEFAULT_SUMMARY } from '../../harness/index.js'
import { inside, startBenchHost } from './bench-host.js'
import { median } from './figure.js'
import { reads } from './long-session.js'

const CHILDREN = 64
const SUMMARY_MS = 500
const ROUNDS = 3
/** DSH 0.2 refuses to run more subagents at once. */
const POOL_PLACES = 8

/** @param {'tree' | false} plugin */
async function measure(plugin) {
  await using host = await startBenchHost({ plugin, fakeTools: ['read'] })
  host.model.respond = request =>
    request.kind === 'summary' ? { text: DEFAULT_SUMMARY, delayMs: SUMMARY_MS } : undefined
  const times = []
  for (let round = 0; round < ROUNDS; round++) {
    const parent = await host.create()
    for (let child = 1; child <= CHILDREN; child++) {
      const fillsPool = child % POOL_PLACES === 0 || child === CHILDREN
      await host.spawn(parent, { replies: reads(2, 250), wait: fillsPool })
    }
    if (plugin) {
      const { text, ms } = await inside(host, 'timeCommand', parent, '/subagent-compact all')
      assert.ok(text.includes(`compacted ${CHILDREN}`), text)
      times.push(ms)
    } else {
      const { compacted, ms } = await inside(host, 'compactDirectly', parent)
      assert.equal(compacted, CHILDREN)
      times.push(ms)
    }
  }
  return median(times)
}

/** @returns {Promise<import('./figure.js').Figure[]>} */
export async function children() {
  const [direct, ours] = [await measure(false), await measure('tree')]
  return [
    { label: `${CHILDREN} children, host calls from JavaScript`, value: direct, unit: 'ms' },
    { label: `${CHILDREN} children, /subagent-compact all`, value: ours, unit: 'ms' },
    { label: 'ours, of the direct calls', value: ours / direct, unit: 'x', limit: 1.2 },
  ]
}
