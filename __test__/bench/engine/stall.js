/** How long the agent waits for compaction, with 3 s summaries and 300 ms steps. */
import { compare } from '../replay/compare.js'
import { Progress } from '../replay/progress.js'
import { DEFAULT_CONDITIONS } from '../replay/replay.js'
import { total } from '../replay/totals.js'
import { generateWorkload } from '../replay/workload.js'

/** @returns {Promise<import('./figure.js').Figure[]>} */
export async function stall() {
  const traces = generateWorkload({ seed: 1, steps: 300 }).slice(0, 1)
  const sets = [{ name: 'generated', traces }]
  const comparisons = await compare(sets, { ...DEFAULT_CONDITIONS, summaryMs: 3000, stepMs: 300 }, new Progress())
  const [stock, ours] = [total(comparisons, 'stock'), total(comparisons, 'ours')]
  return [
    { label: `stock, over ${stock.summaries} summaries`, value: stock.stalledMs, unit: 'ms' },
    { label: `ours, over ${ours.summaries} summaries`, value: ours.stalledMs, unit: 'ms' },
    { label: "ours, of stock's", value: ours.stalledMs / stock.stalledMs, unit: 'x', limit: 0.1 },
  ]
}
