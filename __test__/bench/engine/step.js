/** The plugin's own time in a step, in a short session and in a very long one. */
import assert from 'node:assert/strict'
import { inside, startBenchHost } from './bench-host.js'
import { median } from './figure.js'
import { longSession, reads } from './long-session.js'

const STEPS = 100
const LINES = 20

/** @param {number} events */
async function measure(events) {
  // With no tool exempt, each result is also looked at for folding.
  await using host = await startBenchHost({ fakeTools: ['read'], settings: { spillExemptTools: [] } })
  await host.prompt(await host.create(), 'Warm up.', { replies: reads(STEPS, LINES) })
  const session = await longSession(host, LINES, { events })
  // No session is that long without cuts. After one, both have a window of much the same size.
  await inside(host, 'timeCommand', session, '/ctx rollover')
  await inside(host, 'timeListeners')
  await host.prompt(session, 'Read on.', { replies: reads(STEPS, LINES) })

  /** @type {number[]} */
  const steps = []
  for (const { event, ms } of await inside(host, 'takeListenerCalls')) {
    if (event === 'agent/pre-step') steps.push(0)
    if (steps.length > 0) steps[steps.length - 1] += ms
  }
  assert.ok(steps.length >= STEPS, `only ${steps.length} steps were timed`)
  return median(steps)
}

/** @returns {Promise<import('./figure.js').Figure[]>} */
export async function step() {
  const [short, long] = [await measure(1000), await measure(100_000)]
  return [
    { label: 'median step at 1,000 events', value: short, unit: 'ms', limit: 1 },
    { label: 'median step at 100,000 events', value: long, unit: 'ms', limit: 1 },
    { label: 'the long session, of the short', value: long / short, unit: 'x', limit: 1.5 },
  ]
}
