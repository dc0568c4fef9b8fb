/** Plays recorded turns through the real host. */
import { startHost } from '../../harness/index.js'
import { Scorecard } from './scorecard.js'
import { REPLAYED_TOOLS } from './turns.js'

/**
 * @typedef {object} Conditions
 * @property {number} window
 * @property {number} maxOutput
 * @property {number} summaryMs
 * @property {number} stepMs
 * @property {import('../../harness/wire.js').Usage} prices In dollars per million tokens.
 * @property {object} [settings] The plugin's.
 */

/** @type {Conditions} */
export const DEFAULT_CONDITIONS = {
  window: 128_000,
  maxOutput: 8192,
  summaryMs: 0,
  stepMs: 0,
  prices: { hit: 0.006, miss: 0.3, output: 1.2 },
}

/** About 1,700 tokens with no fact in them, so whatever survives a cut owes nothing to the summariser. */
const SUMMARY = Array.from(
  { length: 100 },
  (_, index) => `${index + 1}. This part of the session was examined and dealt with then.`,
).join('\n')
/** One turn can be hundreds of delayed steps. */
const TURN_TIMEOUT_MS = 3_600_000

/** @param {Conditions} conditions @param {'stock' | 'ours'} side */
export function startReplayHost({ window, maxOutput, settings }, side) {
  return startHost({
    plugin: side === 'ours' && 'tree',
    settings,
    window,
    maxOutput,
    checks: false,
    fakeTools: REPLAYED_TOOLS,
    patches: ['tool-bash', 'tool-fs', 'tool-fs-search'].map(id => ({ id, disabled: true })),
    timeoutMs: TURN_TIMEOUT_MS,
  })
}

/**
 * @param {import('../../harness/index.js').Host} host One that has played nothing yet, so that its cache is cold.
 * @param {import('./turns.js').Turn[]} turns
 * @param {Conditions} conditions
 * @param {() => void} [onStep]
 */
export async function replay(host, turns, { summaryMs, stepMs, prices }, onStep) {
  const card = new Scorecard()
  /** @type {import('./turns.js').Step[]} */
  let steps = []
  host.model.recording = false
  host.model.onRequest = request => request.overflowed && card.overflow()
  host.model.respond = request => {
    if (request.kind === 'summary') {
      card.summary(request)
      return { text: SUMMARY, delayMs: summaryMs }
    }
    const step = steps.shift() ?? { text: 'Done.', calls: [] }
    card.step(request, step)
    onStep?.()
    return { ...step, delayMs: stepMs }
  }

  const session = await host.create()
  for (const turn of turns) {
    steps = [...turn.steps]
    card.beginTurn(turn.prompt)
    await host.prompt(session, turn.prompt)
    card.endTurn(steps.length)
  }
  return card.finish(turns, prices)
}
