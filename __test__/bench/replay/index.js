/** `npm run bench`: what a session costs and keeps, on stock DSH and with the plugin. */
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { LINE } from '../../harness/index.js'
import { chart } from './chart.js'
import { compare } from './compare.js'
import { readSessions } from './dsh-sessions.js'
import { InputError } from './input-error.js'
import { USAGE, readOptions } from './options.js'
import { Progress } from './progress.js'
import { report } from './report.js'
import { readSets } from './sets.js'
import { bySet, total } from './totals.js'
import { generateWorkload } from './workload.js'

/**
 * @typedef {ReturnType<typeof readOptions>} Options
 * @import { Comparison } from './compare.js'
 */

/** @param {Options} options */
async function chosenSets({ paths, dshHome, limit, workload }) {
  const sets = readSets(paths)
  if (dshHome) sets.push({ name: 'your sessions', traces: await readSessions(dshHome, limit, console.error) })
  if (sets.length === 0) sets.push({ name: 'generated', traces: generateWorkload(workload) })
  return sets
}

/** @param {Comparison[]} comparisons @param {Options['conditions']} conditions */
function asJson(comparisons, conditions) {
  const figures = {
    line: LINE,
    conditions,
    traces: comparisons.map(({ set, name, stock, ours }) => ({ set, name, stock: stock.figures, ours: ours.figures })),
    sets: bySet(comparisons).map(({ name, stock, ours }) => ({ name, stock, ours })),
    stock: total(comparisons, 'stock'),
    ours: total(comparisons, 'ours'),
  }
  return JSON.stringify(figures, null, 2)
}

/** @param {Options} options */
async function main(options) {
  const { conditions, jobs, json, chart: chartFile } = options
  const comparisons = await compare(await chosenSets(options), conditions, new Progress(), jobs)
  console.log(json ? asJson(comparisons, conditions) : report(comparisons, conditions))

  try {
    mkdirSync(dirname(chartFile), { recursive: true })
    writeFileSync(chartFile, chart(comparisons, conditions))
  } catch (error) {
    throw new InputError(`cannot write the chart: ${/** @type {Error} */ (error).message}`)
  }
  console.error(`Chart: ${chartFile}`)
}

try {
  const options = readOptions(process.argv.slice(2))
  if (options.help) console.log(USAGE)
  else await main(options)
} catch (error) {
  if (!(error instanceof InputError)) throw error
  console.error(error.message)
  process.exitCode = 2
}
