/** The command line of `npm run bench`. */
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { CHECKOUT } from '../../harness/index.js'
import { InputError } from './input-error.js'
import { DEFAULT_CONDITIONS } from './replay.js'
import { isRecord } from './trace.js'

const { window: WINDOW, maxOutput: MAX_OUTPUT, prices: PRICES } = DEFAULT_CONDITIONS
const DEFAULT_PRICES = [PRICES.hit, PRICES.miss, PRICES.output].join()
/** The host's system prompt and tool schemas need about half of this. */
const SMALLEST_PROMPT_ROOM = 16_000

export const USAGE = `Usage: npm run bench -- [options] [folder or .jsonl file ...]

Replays sessions through the real host, stock and with the plugin. With no input, it generates a workload.
Each folder is a set with totals of its own, and the files named one by one make another.

  --window N        the model's context window, in tokens (${WINDOW})
  --max-output N    its output allowance (${MAX_OUTPUT})
  --config JSON     the plugin's settings, such as '{"budgetTokens":64000}'
  --summary-ms N    how long the model takes over a summary (0)
  --step-ms N       how long it takes over any other reply (0)
  --jobs N          how many replays run at once, for runs that mostly wait on those two (1)
  --prices H,M,O    dollars per million tokens: cache hit, cache miss, output (${DEFAULT_PRICES})
  --sessions        replay your own DSH sessions, from a copy of their logs
  --dsh-home DIR    where they are (DSH_HOME, or ~/.dsh)
  --limit N         how many of the newest to take (10)
  --seed N          of the generated workload (1)
  --steps N         in each of its three sessions (200)
  --chart FILE      where to write the SVG chart (target/bench/chart.svg)
  --json            print the figures as JSON`

/** @param {string[]} args */
function parse(args) {
  try {
    return parseArgs({
      args,
      allowPositionals: true,
      options: {
        window: { type: 'string', default: `${WINDOW}` },
        'max-output': { type: 'string', default: `${MAX_OUTPUT}` },
        config: { type: 'string' },
        'summary-ms': { type: 'string', default: '0' },
        'step-ms': { type: 'string', default: '0' },
        jobs: { type: 'string', default: '1' },
        prices: { type: 'string', default: DEFAULT_PRICES },
        sessions: { type: 'boolean', default: false },
        'dsh-home': { type: 'string' },
        limit: { type: 'string', default: '10' },
        seed: { type: 'string', default: '1' },
        steps: { type: 'string', default: '200' },
        chart: { type: 'string', default: join(CHECKOUT, 'target/bench/chart.svg') },
        json: { type: 'boolean', default: false },
        help: { type: 'boolean', short: 'h', default: false },
      },
    })
  } catch (error) {
    throw new InputError(`${/** @type {Error} */ (error).message}\n\n${USAGE}`)
  }
}

/** npm runs a script in the package's folder, and remembers where the user was. @param {string} path */
const fromUser = path => resolve(process.env.INIT_CWD ?? '', path)

/** @param {string[]} args */
export function readOptions(args) {
  const { values, positionals } = parse(args)

  /** @param {'window' | 'max-output' | 'summary-ms' | 'step-ms' | 'jobs' | 'limit' | 'seed' | 'steps'} name @param {number} least */
  function whole(name, least) {
    if (/^\d+$/.test(values[name]) && Number(values[name]) >= least) return Number(values[name])
    throw new InputError(`--${name} must be a whole number of at least ${least}, not "${values[name]}"`)
  }

  const maxOutput = whole('max-output', 1)
  const ownSessions = values.sessions || values['dsh-home'] !== undefined
  return {
    help: values.help,
    json: values.json,
    chart: fromUser(values.chart),
    paths: positionals.map(fromUser),
    dshHome: ownSessions
      ? fromUser(values['dsh-home'] ?? (process.env.DSH_HOME || join(homedir(), '.dsh')))
      : undefined,
    limit: whole('limit', 1),
    jobs: whole('jobs', 1),
    workload: { seed: whole('seed', 0), steps: whole('steps', 1) },
    conditions: {
      window: whole('window', maxOutput + SMALLEST_PROMPT_ROOM),
      maxOutput,
      summaryMs: whole('summary-ms', 0),
      stepMs: whole('step-ms', 0),
      prices: parsePrices(values.prices),
      settings: values.config === undefined ? undefined : parseSettings(values.config),
    },
  }
}

/** @param {string} text */
function parsePrices(text) {
  const match = /^(\d*\.?\d+), ?(\d*\.?\d+), ?(\d*\.?\d+)$/.exec(text)
  if (!match) throw new InputError(`--prices must be three numbers, such as ${DEFAULT_PRICES}, not "${text}"`)
  return { hit: Number(match[1]), miss: Number(match[2]), output: Number(match[3]) }
}

/** @param {string} text */
function parseSettings(text) {
  const complaint = `--config must be a JSON object, such as '{"budgetTokens":64000}', not ${text}`
  let settings
  try {
    settings = JSON.parse(text)
  } catch {
    throw new InputError(complaint)
  }
  if (!isRecord(settings)) throw new InputError(complaint)
  return settings
}
