/** The printed result of a comparison. */
import { LINE } from '../../harness/index.js'
import { table } from '../table.js'
import { bySet, total } from './totals.js'

/**
 * @import { Comparison } from './compare.js'
 * @import { Total } from './totals.js'
 */

/** @param {number} usd */
export const dollars = usd => `$${usd.toFixed(4)}`
/** @param {number} count */
export const grouped = count => count.toLocaleString('en-US')
/** @param {number} ours @param {number} stock */
export const share = (ours, stock) => (stock > 0 ? (ours / stock).toFixed(2) : '-')
/** @param {number | null} rate */
export const percent = rate => (rate === null ? '-' : `${rate.toFixed(2)}%`)

/** @type {[label: string, show: (figures: Total) => string, ratioOf?: 'usd' | 'promptTokens' | 'stalledMs'][]} */
const LINES = [
  ['bill', f => dollars(f.usd), 'usd'],
  ['prompt tokens', f => grouped(f.promptTokens), 'promptTokens'],
  ['summaries', f => grouped(f.summaries)],
  ['stalled on compaction', f => `${(f.stalledMs / 1000).toFixed(2)} s`, 'stalledMs'],
  ['asks kept', f => `${f.asksKept}/${f.asks}`],
  ['files kept', f => `${f.filesKept}/${f.files}`],
  ['blind edits', f => `${f.blindEdits}/${f.edits} (${percent(f.blindEditsPercent)})`],
  ['blind names', f => `${f.blindNames}/${f.names} (${percent(f.blindNamesPercent)})`],
  ['hidden results', f => grouped(f.hiddenResults)],
  ['overflows', f => grouped(f.overflows)],
  ['dead turns', f => grouped(f.deadTurns)],
]

/** @param {import('./replay.js').Conditions} conditions */
export function describeConditions({ window, settings, summaryMs, stepMs }) {
  const delays = summaryMs || stepMs ? [`${summaryMs} ms a summary`, `${stepMs} ms a step`] : []
  return [
    `DSH ${LINE}`,
    `${grouped(window)}-token window`,
    settings ? JSON.stringify(settings) : 'default settings',
    ...delays,
  ].join(', ')
}

/** @param {Comparison[]} comparisons */
function traceTable(comparisons) {
  const rows = comparisons.map(({ name, stock: { figures: stock }, ours: { figures: ours } }) => [
    name,
    grouped(ours.steps),
    dollars(stock.usd),
    dollars(ours.usd),
    share(ours.usd, stock.usd),
    `${stock.summaries}, ${ours.summaries}`,
    `${stock.blindEdits}, ${ours.blindEdits}`,
    `${stock.blindNames}, ${ours.blindNames}`,
  ])
  return table([['trace', 'steps', 'stock', 'ours', 'of stock', 'summaries', 'blind edits', 'blind names'], ...rows])
}

/** @param {string} heading @param {Total} stock @param {Total} ours */
function totalTable(heading, stock, ours) {
  const rows = LINES.map(([label, show, key]) => [
    label,
    show(stock),
    show(ours),
    key ? share(ours[key], stock[key]) : '',
  ])
  return table([[heading, 'stock', 'ours', 'of stock'], ...rows])
}

/** @param {Comparison[]} comparisons @param {import('./replay.js').Conditions} conditions */
export function report(comparisons, conditions) {
  const sets = bySet(comparisons)
  const parts = [describeConditions(conditions)]
  for (const { name, members, stock, ours } of sets) {
    parts.push(traceTable(members), totalTable(`set: ${name}`, stock, ours))
  }
  if (sets.length > 1) parts.push(totalTable('all sets', total(comparisons, 'stock'), total(comparisons, 'ours')))
  parts.push('The model is scripted and the cache is ideal. Task success is not measured.')
  return parts.join('\n\n')
}
