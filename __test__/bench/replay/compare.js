/** Replays each trace on stock DSH and with the plugin. */
import { InputError } from './input-error.js'
import { inPool } from './pool.js'
import { replay, startReplayHost } from './replay.js'
import { toTurns } from './turns.js'

/**
 * @import { Conditions } from './replay.js'
 * @import { Score } from './scorecard.js'
 * @typedef {'stock' | 'ours'} Side
 * @typedef {{ set: string, name: string, stock: Score, ours: Score }} Comparison
 */

/** @type {Side[]} */
const PLAYING_ORDER = ['ours', 'stock']

/**
 * @param {import('./sets.js').TraceSet[]} sets
 * @param {Conditions} conditions
 * @param {import('./progress.js').Progress} progress
 * @param {number} [jobs] How many replays run at once, each in a host of its own.
 * @returns {Promise<Comparison[]>} In the order of the input.
 */
export async function compare(sets, conditions, progress, jobs = 1) {
  const contests = sets.flatMap(set => set.traces.map(trace => toContest(set.name, trace)))
  // A long replay that began last would run alone at the end.
  const longestFirst = contests.toSorted((a, b) => b.steps - a.steps)
  const runs = longestFirst.flatMap((contest, index) => PLAYING_ORDER.map(side => ({ contest, index, side })))
  if (jobs > 1) await checkSettings(conditions)

  await inPool(runs, jobs, async ({ contest, index, side }) => {
    const meter = progress.begin(`[${index + 1}/${contests.length}] ${contest.name}, ${side}`, contest.steps)
    const host = await startReplayHost(conditions, side)
    try {
      if (side === 'ours') requireWorkingPlugin(host)
      contest.scores[side] = await replay(host, contest.turns, conditions, meter.advance)
    } finally {
      meter.end()
      await host.close()
    }
  })
  return contests.map(({ set, name, scores }) => ({ set, name, ...scores }))
}

/** A trace made ready to play, with room for each side's score. @param {string} set @param {import('./trace.js').Trace} trace */
function toContest(set, trace) {
  const turns = toTurns(trace)
  const steps = turns.flatMap(turn => turn.steps).length
  return { set, name: trace.name, turns, steps, scores: /** @type {Record<Side, Score>} */ ({}) }
}

/** Finds a mistyped setting before a stock replay begins, which the complaint would have to wait for. @param {Conditions} conditions */
async function checkSettings(conditions) {
  const host = await startReplayHost(conditions, 'ours')
  try {
    requireWorkingPlugin(host)
  } finally {
    await host.close()
  }
}

/**
 * The plugin fails soft, so a mistyped setting or a missing addon would otherwise be measured as if it were meant.
 * @param {import('../../harness/index.js').Host} host
 */
function requireWorkingPlugin(host) {
  const complaints = host.pluginLogs.filter(line => line.level === 'warn' || line.level === 'error')
  if (complaints.length > 0) throw new InputError(`the plugin says: ${complaints.map(line => line.text).join('\n')}`)
}
