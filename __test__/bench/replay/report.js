/** The printed result of a comparison. */
import { LINE } from '../../harness/index.js'
import { table } from '../table.js'
import { total } from './compare.js'

/** @typedef {import('./scorecard.js').Score['figures']} Figures */

/** @param {number} usd */
export const dollars = usd => `$${usd.toFixed(4)}`
/** @param {number} count */
export const grouped = count => count.toLocaleString('en-US')
/** @param {number} ours @param {number} stock */
export const share = (ours, stock) => (stock > 0 ? (ours / stock).toFixed(2) : '-')

/** @type {[label: string, show: (figures: Figures) => string, ratioOf?: keyof Figures][]} */
const LINES = [
  ['bill', f => dollars(f.usd), 'usd'],
  ['prompt tokens', f => grouped(f.promptTokens), 'promptTokens'],
  ['summaries', f => grouped(f.summaries)],
  ['stalled on compaction', f => `${(f.stalledMs / 1000).toFixed(2)} s`, 'stalledMs'],
  ['asks kept', f => `${f.asksKept}/${f.asks}`],
  ['files kept', f => `${f.filesKept}/${f.files}`],
  ['blind edits', f => `${f.blindEdits}/${f.edits}`],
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

/** @param {import('./compare.js').Comparison[]} comparisons @param {import('./replay.js').Conditions} conditions */
export function report(comparisons, conditions) {
  const [stock, ours] = [total(comparisons, 'stock'), total(comparisons, 'ours')]
  const byTrace = comparisons.map(({ name, stock: { figures: a }, ours: { figures: b } }) => [
    name,
    grouped(b.steps),
    dollars(a.usd),
    dollars(b.usd),
    share(b.usd, a.usd),
    `${a.summaries}, ${b.summaries}`,
    `${a.blindEdits}, ${b.blindEdits}`,
  ])
  const overall = LINES.map(([label, show, key]) => [
    label,
    show(stock),
    show(ours),
    key ? share(ours[key], stock[key]) : '',
  ])
  return [
    describeConditions(conditions),
    table([['trace', 'steps', 'stock', 'ours', 'of stock', 'summaries', 'blind edits'], ...byTrace]),
    table([['all traces', 'stock', 'ours', 'of stock'], ...overall]),
    'The model is scripted and the cache is ideal. Task success is not measured.',
  ].join('\n\n')
}
