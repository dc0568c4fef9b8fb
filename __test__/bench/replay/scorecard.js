/** Turns the requests of one replay into its figures. */
import { NameJudge } from './names.js'
import { EditJudge, countKept, isShown } from './survival.js'

/**
 * @import { Request } from '../../harness/model.js'
 * @import { Usage, WireMessage } from '../../harness/wire.js'
 * @import { Call, Step, Turn } from './turns.js'
 */

/** @typedef {ReturnType<Scorecard['finish']>} Score */

/** What an agent pays to read a file again, beyond sending its cached prompt once more. */
const REREAD = { miss: 4000, output: 100 }

export class Scorecard {
  #counts = {
    summaries: 0,
    stalledMs: 0,
    overflows: 0,
    deadTurns: 0,
    hiddenResults: 0,
    edits: 0,
    blindEdits: 0,
    names: 0,
    blindNames: 0,
  }
  /** @type {Usage[]} */
  #sent = []
  /** @type {Usage[]} */
  #rereads = []
  /** @type {number[]} */
  #promptSizes = []
  /** @type {WireMessage[]} */
  #prompt = []
  /** @type {Call[]} */
  #awaited = []
  #edits = new EditJudge()
  #names = new NameJudge()
  /** Files read again since history was last rewritten. @type {Set<string>} */
  #reread = new Set()
  /** When the agent last had all it needed for its next request. */
  #readyAt = 0
  #summaryEndedAt = -1

  /** @param {string} prompt The user's message. */
  beginTurn(prompt) {
    this.#names.learn(prompt)
    this.#readyAt = performance.now()
  }

  /** @param {number} stepsLeft */
  endTurn(stepsLeft) {
    if (stepsLeft > 0) this.#counts.deadTurns++
  }

  overflow() {
    this.#counts.overflows++
  }

  /** A summary is billed in full even if it is cancelled or never used. @param {Request} request */
  summary(request) {
    this.#counts.summaries++
    this.#sent.push(request.usage)
    void request.ended.then(() => (this.#summaryEndedAt = performance.now()))
  }

  /** @param {Request} request @param {Step} step The recorded reply to it. */
  step(request, step) {
    const { usage, body } = request
    const size = usage.hit + usage.miss
    const rewritten = usage.hit < (this.#promptSizes.at(-1) ?? 0)
    if (rewritten || this.#summaryEndedAt > this.#readyAt) this.#counts.stalledMs += request.receivedAt - this.#readyAt
    void request.ended.then(() => (this.#readyAt = performance.now()))
    if (rewritten) this.#reread.clear()

    this.#sent.push(usage)
    this.#promptSizes.push(size)
    this.#prompt = body.messages
    this.#counts.hiddenResults += this.#awaited.filter(call => !isShown(call, body.messages)).length
    this.#awaited = step.calls.filter(call => call.name !== 'todo_write')

    for (const call of step.calls) {
      const verdict = this.#edits.judge(call, body.messages)
      if (verdict) this.#counts.edits++
      if (verdict !== 'blind') continue
      this.#counts.blindEdits++
      if (!this.#reread.has(call.arguments.file_path)) this.#rereads.push({ hit: size, ...REREAD })
      this.#reread.add(call.arguments.file_path)
    }
    for (const call of step.calls) this.#edits.remember(call)

    const { used, blind } = this.#names.judge(step, body.messages)
    this.#counts.names += used
    this.#counts.blindNames += blind
    this.#names.remember(step)
  }

  /** @param {Turn[]} turns @param {Usage} prices In dollars per million tokens. */
  finish(turns, prices) {
    const cost = (/** @type {Usage} */ usage) =>
      usage.hit * prices.hit + usage.miss * prices.miss + usage.output * prices.output
    return {
      figures: {
        usd: [...this.#sent, ...this.#rereads].reduce((sum, usage) => sum + cost(usage), 0) / 1e6,
        promptTokens: this.#sent.reduce((sum, usage) => sum + usage.hit + usage.miss, 0),
        steps: this.#promptSizes.length,
        ...this.#counts,
        ...countKept(turns, this.#prompt),
      },
      promptSizes: this.#promptSizes,
    }
  }
}
