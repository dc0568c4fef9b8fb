/** What loading the plugin into a booted host adds: its modules, the addon and `apply`. */
import { inside, startBenchHost } from './bench-host.js'
import { median } from './figure.js'

const ROUNDS = 5

/** @returns {Promise<import('./figure.js').Figure[]>} */
export async function load() {
  const runs = []
  for (let round = 0; round < ROUNDS; round++) {
    await using host = await startBenchHost({ plugin: false })
    runs.push(await inside(host, 'loadPlugin', import.meta.resolve('../../../js/index.js')))
  }
  return [
    { label: 'time to load', value: median(runs.map(run => run.ms)), unit: 'ms', limit: 50 },
    { label: 'memory added', value: median(runs.map(run => run.addedBytes)) / 1e6, unit: 'MB', limit: 20 },
  ]
}
