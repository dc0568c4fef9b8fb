// Failed summary requests, shown to the host's `compaction/summary-error` listeners. One of those takes the oldest
// images out of a request that has too many.

import { KeeperError } from '../bridge.js'

/** @import { Context, Failure, LlmErrorClass, Session } from './dsh.js' */

export class SummaryFailures {
  #ctx
  /**
   * The sessions whose engine is waiting for our summary, each with its latest failure.
   * @type {WeakMap<Session, { failure?: Failure }>}
   */
  #awaited = new WeakMap()

  /** @param {Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx
  }

  /**
   * Runs a summary that the host's engine asked for. That engine refuses a span which changed behind its back, so it
   * has to ask the listeners itself. It is therefore given the provider's failure as a stock summary would throw it.
   * @template Result
   * @param {Session} session
   * @param {() => Promise<Result>} summarize
   */
  async forEngine(session, summarize) {
    /** @type {{ failure?: Failure }} */
    const latest = {}
    this.#awaited.set(session, latest)
    try {
      return await summarize()
    } catch (error) {
      const isOfSummary = error instanceof KeeperError && ['summary', 'images'].includes(error.code)
      if (!isOfSummary || !latest.failure) throw error
      throw await this.#hostError({ ...latest.failure, message: error.message }, error)
    } finally {
      this.#awaited.delete(session)
    }
  }

  /**
   * Gives the listeners their say on a failed request. Throws if they have removed its cause, or if the engine can.
   * @param {Session} session
   * @param {readonly number[]} sourceEventSeqs The messages that the request repeated.
   * @param {Failure} failure
   * @param {AbortSignal} signal
   */
  async report(session, sourceEventSeqs, failure, signal) {
    const latest = this.#awaited.get(session)
    if (latest) {
      latest.failure = failure
      if (failure.offloadImages) throw new KeeperError('images', failure.message)
    } else {
      const error = await this.#hostError(failure)
      const recovered = this.#ctx.waterfall(
        'compaction/summary-error',
        { session, sourceEventSeqs, error, signal },
        () => false,
      )
      if (recovered === true) throw new KeeperError('recovered', failure.message)
    }
  }

  /**
   * The listeners know a provider's failure by its class.
   * @param {Failure} failure
   * @param {Error} [cause]
   */
  async #hostError(failure, cause) {
    try {
      const llm = await this.#ctx.get('loader')?.import('@deepseek-ai/dsh-llm')
      const LlmError = /** @type {LlmErrorClass} */ (llm?.LlmError)
      return new LlmError(failure.message, failure.code, { ...failure, cause })
    } catch {
      return cause ?? new Error(failure.message)
    }
  }
}
