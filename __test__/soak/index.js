/** `npm run soak`: sessions and subagents at work on the real host, through errors, reloads and kills. */
import { parseArgs } from 'node:util'
import { LINE } from '../harness/index.js'
import { soak } from './soak.js'

const USAGE = 'Usage: npm run soak -- [--sessions 20] [--kills 100] [--seed 1] [--stock]'

function readOptions() {
  const number = (/** @type {number} */ value) => ({ type: /** @type {const} */ ('string'), default: `${value}` })
  const { values } = parseArgs({
    options: { sessions: number(20), kills: number(100), seed: number(1), stock: { type: 'boolean', default: false } },
  })
  /** @param {'sessions' | 'kills' | 'seed'} name */
  function whole(name) {
    if (/^[1-9]\d*$/.test(values[name])) return Number(values[name])
    throw new Error(`--${name} must be a whole number from 1 up, not "${values[name]}".`)
  }
  return { sessions: whole('sessions'), kills: whole('kills'), seed: whole('seed'), stock: values.stock }
}

let options
try {
  options = readOptions()
} catch (error) {
  console.error(`${/** @type {Error} */ (error).message}\n${USAGE}`)
  process.exit(2)
}

const { figures, problems } = await soak({
  ...options,
  onKill: count => console.error(`Kill ${count} of ${options.kills}`),
})
console.log(`${options.stock ? 'Stock' : 'With the plugin on'} DSH ${LINE}, seed ${options.seed}`)
for (const [group, counts] of Object.entries(figures)) {
  console.log(`\n${group}`)
  for (const [name, count] of Object.entries(counts).toSorted()) console.log(`${String(count).padStart(8)}  ${name}`)
}
console.log(problems.length > 0 ? `\nProblems\n${problems.join('\n')}` : '\nNo problems.')
if (problems.length > 0) process.exitCode = 1
