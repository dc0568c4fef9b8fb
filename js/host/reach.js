// The only places where the plugin reaches into the host's objects. All three are undone on unload:
// a stock engine's `summarize` hook, its automatic triggers, and the delivery of a message to a child that we have open.

import { KeeperError } from '../bridge.js'
import { unwrapped } from './access.js'

/** @import { Agent, CompactionEngine, Context, Deliver, Subagents, Summarize, SummaryResult } from './dsh.js' */

/**
 * Puts a method in front of an object's own. If another plugin has since put one in front of ours,
 * undoing leaves ours in place, passing every call through.
 * @template {object} Target
 * @template {keyof Target & string} Name
 * @param {Target} target
 * @param {Name} name
 * @param {(original: NonNullable<Target[Name]>) => Target[Name]} wrap
 * @returns {(() => void) | undefined} `undefined` if the object would not take it.
 */
function override(target, name, wrap) {
  const [original, before] = [target[name], Object.getOwnPropertyDescriptor(target, name)]
  if (typeof original !== 'function') return undefined
  let current = /** @type {Function} */ (wrap(original))
  /**
   * @this {unknown}
   * @param {unknown[]} args
   */
  function method(...args) {
    return current.apply(this, args)
  }
  if (!Reflect.defineProperty(target, name, { value: method, configurable: true, writable: true })) return undefined
  return () => {
    current = original
    if (target[name] !== method) return
    if (before) Reflect.defineProperty(target, name, before)
    else Reflect.deleteProperty(target, name)
  }
}

/** Takes over the stock engines of all presets, as their agents appear. */
export class EngineGrip {
  /** @type {Map<CompactionEngine, { held: boolean, undo: ((() => void) | undefined)[] }>} */
  #engines = new Map()
  #released = false
  #summarize
  #isGoverned

  /**
   * @param {Context} ctx
   * @param {(...args: Parameters<Summarize>) => Promise<SummaryResult | null>} summarize `null` leaves the summary to the host.
   * @param {(agent: Agent) => boolean} isGoverned
   */
  constructor(ctx, summarize, isGoverned) {
    this.#summarize = summarize
    this.#isGoverned = isGoverned
    ctx.effect(() => () => {
      this.#released = true
      for (const { undo } of this.#engines.values()) for (const step of undo) step?.()
      this.#engines.clear()
    })
  }

  /**
   * Both of the engine's automatic triggers call `compactIfNeeded`. Answering for it session by session, unlike
   * restarting the engine with `auto: false`, leaves stock compaction on wherever the ladder is not at work.
   * @param {CompactionEngine} engine
   * @returns {boolean} Whether its trigger is in our hands.
   */
  hold(engine) {
    const known = this.#engines.get(engine)
    if (known || this.#released) return known?.held ?? false
    const [summarize, isGoverned] = [this.#summarize, this.#isGoverned]
    const hook = override(engine, 'summarize', stock =>
      /** @this {CompactionEngine} */
      async function (...args) {
        return (await summarize(...args)) ?? stock.apply(this, args)
      })
    // The newer line has a third trigger, which calls `compactPressure` when the user switches models.
    const [trigger, onSwitch] = /** @type {const} */ (['compactIfNeeded', 'compactPressure']).map(name =>
      override(engine, name, stock =>
        /**
         * @this {CompactionEngine}
         * @param {[Agent, ...any[]]} args
         */
        async function (...args) {
          return isGoverned(args[0]) ? null : Reflect.apply(stock, this, args)
        }))
    this.#engines.set(engine, { held: trigger !== undefined, undo: [hook, trigger, onSwitch] })
    return trigger !== undefined
  }
}

/** The browser gives up on a request after 30 s, and the child has to be closed and resumed within that time too. */
const BROWSER_PATIENCE_MS = 20_000

/** @typedef {{ childId: string, signal?: AbortSignal, fromBrowser: boolean }} Addressed */

/** @type {(...args: Parameters<Deliver>) => Addressed} */
const addressOfMessage = (_sender, childId, _content, options) => ({ childId, signal: options?.signal, fromBrowser: options?.source?.kind === 'user' })

/**
 * Every method of the subagent service that delivers to a child, on either line of the host.
 * @type {[keyof Subagents, (...args: any[]) => Addressed][]}
 */
const ENTRANCES = [
  ['followup', addressOfMessage],
  ['sendMessage', addressOfMessage],
  ['prompt', (request, signal) => ({ childId: request?.childSessionId, signal, fromBrowser: true })],
]

/** The host refuses a message to a child that someone else has open. This makes the message wait instead. */
export class ChildGate {
  /** @type {Map<string, { released: Promise<void>, giveWay(): void }>} */
  #held = new Map()
  /** @type {Set<{ childId: string, done: Promise<unknown> }>} */
  #deliveries = new Set()
  /**
   * The signals of our own deliveries, which do not wait.
   * @type {WeakSet<AbortSignal>}
   */
  #ours = new WeakSet()

  /** @param {Context} ctx */
  constructor(ctx) {
    ctx.inject(['subagents'], scope => {
      const subagents = unwrapped(scope.get('subagents') ?? {})
      scope.effect(() => {
        const undo = ENTRANCES.map(([name, address]) => override(subagents, name, deliver => this.#gated(deliver, address)))
        // A child that is open at unload takes a moment to close, and the host would refuse a message in that moment.
        return () => void Promise.all([...this.#held.values()].map(hold => hold.released)).then(() => undo.forEach(step => step?.()))
      })
    })
  }

  /**
   * Runs `work` once the messages already on their way have arrived. Later ones wait until it ends or lets go.
   * @template Result
   * @param {string} childId
   * @param {AbortSignal} signal
   * @param {(signal: AbortSignal, letGo: () => void) => Promise<Result>} work Its signal also aborts when a message can wait no longer.
   */
  async hold(childId, signal, work) {
    // A compaction that was cancelled may still be closing the child.
    for (let earlier; (earlier = this.#held.get(childId)); ) await unlessAborted(earlier.released, signal)
    const { promise: released, resolve } = /** @type {PromiseWithResolvers<void>} */ (Promise.withResolvers())
    const yielding = new AbortController()
    const hold = { released, giveWay: () => yielding.abort(new KeeperError('resident', 'It gave way to a message from the user.')) }
    const letGo = () => {
      if (this.#held.get(childId) === hold) this.#held.delete(childId)
      resolve()
    }
    const ours = AbortSignal.any([signal, yielding.signal])
    this.#ours.add(ours)
    this.#held.set(childId, hold)
    try {
      await unlessAborted(Promise.allSettled([...this.#deliveries].filter(delivery => delivery.childId === childId).map(({ done }) => done)), ours)
      return await work(ours, letGo)
    } finally {
      letGo()
    }
  }

  /**
   * @param {(...args: any[]) => Promise<any>} deliver
   * @param {(...args: any[]) => Addressed} address
   */
  #gated(deliver, address) {
    const [held, deliveries, ours] = [this.#held, this.#deliveries, this.#ours]
    /**
     * @this {unknown}
     * @param {unknown[]} args
     */
    return async function (...args) {
      const { childId, signal, fromBrowser } = address(...args)
      if (signal && ours.has(signal)) return deliver.apply(this, args)
      for (let hold; (hold = held.get(childId)); ) {
        const patience = fromBrowser ? setTimeout(hold.giveWay, BROWSER_PATIENCE_MS) : undefined
        await unlessAborted(hold.released, signal).finally(() => clearTimeout(patience))
      }
      const delivery = { childId, done: deliver.apply(this, args) }
      deliveries.add(delivery)
      try {
        return await delivery.done
      } finally {
        deliveries.delete(delivery)
      }
    }
  }
}

/**
 * @param {Promise<unknown>} promise
 * @param {AbortSignal | undefined} signal
 */
async function unlessAborted(promise, signal) {
  signal?.throwIfAborted()
  const aborted = Promise.withResolvers()
  signal?.addEventListener('abort', aborted.resolve)
  await Promise.race([promise, aborted.promise])
  signal?.removeEventListener('abort', aborted.resolve)
  signal?.throwIfAborted()
}
