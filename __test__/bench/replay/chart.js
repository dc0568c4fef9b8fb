/** Draws a comparison as SVG: each set's totals, the bill for each trace, and the prompt's size through the costliest one. */
import { describeConditions, dollars, grouped, percent, share } from './report.js'
import { bySet } from './totals.js'

/**
 * @import { Comparison } from './compare.js'
 * @typedef {ReturnType<typeof bySet>[number]} SetTotals
 */

const WIDTH = 820
const LEFT = 190
const PLOT_WIDTH = 520
const ROW_HEIGHT = 34
const FIRST_SET_TOP = 60
const SET_HEADING_HEIGHT = 50
const BAR_HEIGHT = 12
const PLOT_HEIGHT = 190
const LONGEST_LABEL = 26
const SIDES = /** @type {const} */ (['stock', 'ours'])
const STYLE = `
  svg { --page: #fff; --ink: #1f2328; --rule: #d8dee4; --stock: #8c959f; --ours: #0969da; font: 12px system-ui, sans-serif }
  @media (prefers-color-scheme: dark) { svg { --page: #0d1117; --ink: #e6edf3; --rule: #30363d; --ours: #4493f8 } }
  text { fill: var(--ink) } .page { fill: var(--page) } .title { font-size: 14px; font-weight: 600 } .set { font-weight: 600 } .end { text-anchor: end }
  line { stroke: var(--rule) } rect.stock { fill: var(--stock) } rect.ours { fill: var(--ours) }
  polyline { fill: none; stroke-width: 1.5 } polyline.stock { stroke: var(--stock) } polyline.ours { stroke: var(--ours) }
`

/** @param {number} x @param {number} y @param {string} content @param {string} [style] */
function text(x, y, content, style = '') {
  const escaped = content.replace(/[<>&]/g, character => `&#${character.charCodeAt(0)};`)
  return `<text x="${x.toFixed(1)}" y="${y.toFixed(1)}"${style && ` class="${style}"`}>${escaped}</text>`
}

/** @param {number} x @param {number} y @param {number} width @param {string} side */
const bar = (x, y, width, side) =>
  `<rect x="${x}" y="${y}" width="${width.toFixed(1)}" height="${BAR_HEIGHT}" class="${side}"/>`

/** @param {SetTotals} set @param {number} top */
function setHeading({ name, stock, ours }, top) {
  const bill = `${dollars(ours.usd)} against ${dollars(stock.usd)}, or ${share(ours.usd, stock.usd)} of stock's`
  const edits = `${percent(ours.blindEditsPercent)} against ${percent(stock.blindEditsPercent)}`
  const names = `${percent(ours.blindNamesPercent)} against ${percent(stock.blindNamesPercent)}`
  return [
    text(20, top + 20, `${name}: ${bill}`, 'set'),
    text(20, top + 37, `Blind edits ${edits}. Blind names ${names}.`),
  ]
}

/** @param {Comparison[]} comparisons @param {number} top @param {number} highest The bill that spans the plot. */
function bills(comparisons, top, highest) {
  return comparisons.flatMap((comparison, row) => {
    const y = top + row * ROW_HEIGHT
    const letters = [...comparison.name]
    const label = letters.length > LONGEST_LABEL ? `${letters.slice(0, LONGEST_LABEL - 1).join('')}…` : comparison.name
    const bars = SIDES.flatMap((side, index) => {
      const { usd } = comparison[side].figures
      const [width, barTop] = [(usd / highest) * PLOT_WIDTH, y + index * (BAR_HEIGHT + 1)]
      return [bar(LEFT, barTop, width, side), text(LEFT + width + 6, barTop + 10, dollars(usd))]
    })
    return [text(LEFT - 10, y + 17, label, 'end'), ...bars]
  })
}

/** @param {Comparison} comparison @param {number} top */
function promptSizes(comparison, top) {
  const steps = Math.max(...SIDES.map(side => comparison[side].promptSizes.length))
  const peak = Math.max(1, ...SIDES.flatMap(side => comparison[side].promptSizes))
  const magnitude = 10 ** Math.floor(Math.log10(peak))
  const tick = magnitude * (peak / magnitude > 5 ? 2 : peak / magnitude > 2 ? 1 : 0.5)
  const ticks = Math.ceil(peak / tick)
  /** @param {number} tokens */
  const height = tokens => top + PLOT_HEIGHT * (1 - tokens / (ticks * tick))
  const rules = Array.from({ length: ticks + 1 }, (_, index) => {
    const y = Math.round(height(index * tick))
    return `<line x1="${LEFT}" x2="${LEFT + PLOT_WIDTH}" y1="${y}" y2="${y}"/>${text(LEFT - 10, y + 4, grouped(index * tick), 'end')}`
  })
  const curves = SIDES.map(side => {
    const points = comparison[side].promptSizes.map(
      (tokens, step) =>
        `${(LEFT + (step / Math.max(1, steps - 1)) * PLOT_WIDTH).toFixed(1)},${height(tokens).toFixed(1)}`,
    )
    return `<polyline class="${side}" points="${points.join(' ')}"/>`
  })
  const axis = top + PLOT_HEIGHT + 18
  return [...rules, ...curves, text(LEFT, axis, 'step 1'), text(LEFT + PLOT_WIDTH, axis, `step ${steps}`, 'end')]
}

/** The range of the sets' bills, as shares of stock's. @param {SetTotals[]} sets */
function billRange(sets) {
  const cheapestFirst = sets.toSorted((a, b) => a.ours.usd / a.stock.usd - b.ours.usd / b.stock.usd)
  const shares = cheapestFirst.map(({ stock, ours }) => share(ours.usd, stock.usd))
  return [...new Set([shares[0], shares.at(-1)])].join(' to ')
}

/** @param {Comparison[]} comparisons @param {import('./replay.js').Conditions} conditions */
export function chart(comparisons, conditions) {
  const costliest = comparisons.reduce((a, b) => (b.stock.figures.usd > a.stock.figures.usd ? b : a))
  const highest = Math.max(...comparisons.flatMap(comparison => SIDES.map(side => comparison[side].figures.usd))) || 1
  const sets = bySet(comparisons)
  const title = `Bill: ${billRange(sets)} of stock DSH's`
  const blocks = []
  let top = FIRST_SET_TOP
  for (const set of sets) {
    blocks.push(...setHeading(set, top), ...bills(set.members, top + SET_HEADING_HEIGHT, highest))
    top += SET_HEADING_HEIGHT + set.members.length * ROW_HEIGHT
  }
  const lower = top + 30
  const height = lower + PLOT_HEIGHT + 56
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img">`,
    `<title>${title}</title><style>${STYLE}</style><rect class="page" width="100%" height="100%"/>`,
    text(20, 28, title, 'title'),
    text(20, 46, describeConditions(conditions)),
    bar(WIDTH - 270, 18, BAR_HEIGHT, 'stock') + text(WIDTH - 252, 28, 'stock DSH'),
    bar(WIDTH - 170, 18, BAR_HEIGHT, 'ours') + text(WIDTH - 152, 28, 'dsh-context-keeper'),
    ...blocks,
    text(20, lower, `Tokens in each prompt of ${costliest.name}`, 'title'),
    ...promptSizes(costliest, lower + 22),
    '</svg>\n',
  ].join('\n')
}
