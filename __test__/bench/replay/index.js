/** `npm run bench`: what a session costs and keeps, on stock DSH and with the plugin. */
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { LINE } from '../../harness/index.js'
import { chart } from './chart.js'
import { compare, total } from './compare.js'
import { readSessions } from './dsh-sessions.js'
import { InputError } from './input-error.js'
import { USAGE, readOptions } from './options.js'
import { Progress } from './progress.js'
import { report } from './report.js'
import { readTraces } from './trace.js'
import { generateWorkload } from './workload.js'

/** @param {ReturnType<typeof readOptions>} options */
async function main({ paths, dshHome, limit, workload, conditions, json, chart: chartFile }) {
  const recorded = [...paths.flatMap(readTraces), ...(dshHome ? await readSessions(dshHome, limit, console.error) : [])]
  const comparisons = await compare(
    recorded.length > 0 ? recorded : generateWorkload(workload),
    conditions,
    new Progress(),
  )

  const traces = comparisons.map(({ name, stock, ours }) => ({ name, stock: stock.figures, ours: ours.figures }))
  const figures = {
    line: LINE,
    conditions,
    traces,
    stock: total(comparisons, 'stock'),
    ours: total(comparisons, 'ours'),
  }
  console.log(json ? JSON.stringify(figures, null, 2) : report(comparisons, conditions))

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
