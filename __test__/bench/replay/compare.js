/** Replays each trace on stock DSH and with the plugin. */
import { InputError } from './input-error.js'
import { replay, startReplayHost } from './replay.js'
import { toTurns } from './turns.js'

/**
 * @import { Score } from './scorecard.js'
 * @typedef {{ name: string, stock: Score, ours: Score }} Comparison
 */

/**
 * @param {import('./trace.js').Trace[]} traces
 * @param {import('./replay.js').Conditions} conditions
 * @param {import('./progress.js').Progress} progress
 * @returns {Promise<Comparison[]>}
 */
export async function compare(traces, conditions, progress) {
  const comparisons = []
  for (const [index, trace] of traces.entries()) {
    const turns = toTurns(trace)
    /** @param {'stock' | 'ours'} side */
    const play = async side => {
      progress.begin(`[${index + 1}/${traces.length}] ${trace.name}, ${side}`, turns.flatMap(turn => turn.steps).length)
      const host = await startReplayHost(conditions, side)
      try {
        if (side === 'ours') requireWorkingPlugin(host)
        return await replay(host, turns, conditions, () => progress.advance())
      } finally {
        progress.end()
        await host.close()
      }
    }
    const ours = await play('ours')
    comparisons.push({ name: trace.name, stock: await play('stock'), ours })
  }
  return comparisons
}

/**
 * The plugin fails soft, so a mistyped setting or a missing addon would otherwise be measured as if it were meant.
 * @param {import('../../harness/index.js').Host} host
 */
function requireWorkingPlugin(host) {
  const complaints = host.pluginLogs.filter(line => line.level === 'warn' || line.level === 'error')
  if (complaints.length > 0) throw new InputError(`the plugin says: ${complaints.map(line => line.text).join('\n')}`)
}

/** One side's figures, summed over the traces. @param {Comparison[]} comparisons @param {'stock' | 'ours'} side */
export function total(comparisons, side) {
  return comparisons
    .map(comparison => comparison[side].figures)
    .reduce((sum, figures) => {
      const next = { ...sum }
      for (const key of /** @type {(keyof typeof sum)[]} */ (Object.keys(sum))) next[key] += figures[key]
      return next
    })
}
