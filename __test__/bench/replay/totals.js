/** Figures summed over traces, and their rates. */

/**
 * @import { Comparison, Side } from './compare.js'
 * @typedef {ReturnType<typeof total>} Total
 */

/** @param {number} part @param {number} whole @returns {number | null} Null where there was nothing to judge. */
const percent = (part, whole) => (whole > 0 ? (100 * part) / whole : null)

/** One side's figures, summed over the traces. @param {Comparison[]} comparisons @param {Side} side */
export function total(comparisons, side) {
  const [first, ...others] = comparisons.map(comparison => comparison[side].figures)
  const sum = { ...first }
  const keys = /** @type {(keyof typeof sum)[]} */ (Object.keys(sum))
  for (const figures of others) {
    for (const key of keys) sum[key] += figures[key]
  }
  return {
    ...sum,
    blindEditsPercent: percent(sum.blindEdits, sum.edits),
    blindNamesPercent: percent(sum.blindNames, sum.names),
  }
}

/** Each set's comparisons and totals, in the order of the input. @param {Comparison[]} comparisons */
export function bySet(comparisons) {
  const groups = Map.groupBy(comparisons, comparison => comparison.set)
  return [...groups].map(([name, members]) => ({
    name,
    members,
    stock: total(members, 'stock'),
    ours: total(members, 'ours'),
  }))
}
